"""What turns a finished face into a person to photograph: skin, eyes, hair and a shirt, as arrays."""
