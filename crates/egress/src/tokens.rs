//! Whose token a connection shows. A signature costs more than all other checks together, and a
//! session shows the same token every time, so each is checked once.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use cloche_protocol::tokens::PublicKey;

const MAX_REMEMBERED: usize = 16_384;

pub(crate) struct Tokens {
    key: PublicKey,
    /// This says only who signed. Whether the session still lives is asked every time.
    checked: Mutex<HashMap<String, String>>,
}

impl Tokens {
    pub fn new(key: PublicKey) -> Self {
        Self { key, checked: Mutex::default() }
    }

    pub fn session_uid(&self, token: &str) -> Option<String> {
        if let Some(uid) = self.checked().get(token) {
            return Some(uid.clone());
        }
        let uid = self.key.verify_egress_token(token).ok()?;
        let mut checked = self.checked();
        if checked.len() >= MAX_REMEMBERED {
            checked.clear();
        }
        checked.insert(token.to_owned(), uid.clone());
        Some(uid)
    }

    fn checked(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.checked.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
