//! Typing a secret.
