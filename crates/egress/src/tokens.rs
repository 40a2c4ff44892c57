//! Whose token a connection shows. A signature costs more than all other checks together, and a
//! session shows the same token every time, so each is checked once.

use std::collections::HashMap;

use cloche_protocol::tokens::PublicKey;
use parking_lot::Mutex;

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
        if let Some(uid) = self.checked.lock().get(token) {
            return Some(uid.clone());
        }
        let uid = self.key.verify_egress_token(token).ok()?;
        let mut checked = self.checked.lock();
        if checked.len() >= MAX_REMEMBERED {
            checked.clear();
        }
        checked.insert(token.to_owned(), uid.clone());
        Some(uid)
    }
}
