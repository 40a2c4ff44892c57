//! Audit mode, blocklists and suggested policies.
