//! ServiceAccount tokens.
