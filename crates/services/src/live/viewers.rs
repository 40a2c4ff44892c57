//! How many views this process keeps open. Each costs a browser a stream of pictures.

use std::sync::{Arc, Weak};

use cloche_protocol::{Code, Failure};
use parking_lot::Mutex;

const MAX_PER_SESSION: usize = 16;
const MAX_IN_ALL: usize = 512;

/// Taken until it is dropped. Holders of share links are counted apart, so that they cannot crowd
/// operators out.
#[derive(PartialEq)]
pub(super) struct ViewerSlot {
    session: String,
    by_link: bool,
}

#[derive(Default)]
pub(crate) struct Viewers(Mutex<Vec<Weak<ViewerSlot>>>);

impl Viewers {
    pub(super) fn add(&self, session: &str, by_link: bool) -> Result<Arc<ViewerSlot>, Failure> {
        let (slot, mut taken) =
            (Arc::new(ViewerSlot { session: session.to_owned(), by_link }), self.0.lock());
        taken.retain(|it| it.strong_count() > 0);
        let alike = Vec::from_iter(
            taken.iter().filter_map(Weak::upgrade).filter(|it| it.by_link == by_link),
        );
        if alike.len() >= MAX_IN_ALL
            || alike.iter().filter(|it| **it == slot).count() >= MAX_PER_SESSION
        {
            let message = format!(
                "too many views are open: at most {MAX_PER_SESSION} of one session, and \
                 {MAX_IN_ALL} in all. Close one."
            );
            return Err(Failure::new(Code::LimitExceeded, message));
        }
        taken.push(Arc::downgrade(&slot));
        Ok(slot)
    }
}
