"""The ways to make a face: id -> (label, description)."""

METHODS = {
    "tps-pca": ("TPS-PCA", "Fit the statistical model to the landmarks, then warp it onto them (Claes et al. 2006)"),
    "tps": ("Average face", "Baseline: the average face, warped to the landmarks"),
    "tps-person": ("One person's face", "Baseline: one synthetic person's face, warped to the landmarks"),
}
DEFAULT_METHOD = "tps-pca"
