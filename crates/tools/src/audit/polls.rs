//! The dashboard asks for the same things every few seconds. That is recorded once a minute.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use cloche_policy::identity::Identity;

const WINDOW: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Polls(Mutex<HashMap<(String, String), Instant>>);

impl Polls {
    pub fn is_repeat(&self, caller: &Identity) -> bool {
        self.is_repeat_of(caller, "")
    }

    pub fn is_repeat_of(&self, caller: &Identity, what: &str) -> bool {
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        recent.retain(|_, since| since.elapsed() < WINDOW);
        let key = (caller.name.clone(), what.to_owned());
        let repeat = recent.contains_key(&key);
        recent.entry(key).or_insert_with(Instant::now);
        repeat
    }
}
