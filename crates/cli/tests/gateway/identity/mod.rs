//! Who may call, and what they reach.
