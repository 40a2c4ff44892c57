//! Streams of events that are too large to keep, such as the pieces of a heap snapshot.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{Cdp, Event};

type Handler = Mutex<dyn FnMut(&Event) + Send>;

/// Takes its events until it is dropped.
pub struct Tap {
    _handler: Arc<Handler>,
}

#[derive(Default)]
pub(super) struct Taps(Vec<(String, &'static str, Weak<Handler>)>);

impl Cdp {
    /// Gives `handler` the session's events whose method starts with `prefix`, and keeps them from
    /// the state. The pipe is not read meanwhile, so nothing queues up behind a slow handler.
    pub fn tap(
        &self,
        session: &str,
        prefix: &'static str,
        handler: impl FnMut(&Event) + Send + 'static,
    ) -> Tap {
        let handler: Arc<Handler> = Arc::new(Mutex::new(handler));
        let taps = &mut self.routes.lock().taps.0;
        taps.retain(|(_, _, handler)| handler.strong_count() > 0);
        taps.push((session.to_owned(), prefix, Arc::downgrade(&handler)));
        Tap { _handler: handler }
    }

    pub(super) fn pass_to_tap(&self, event: &Event) -> bool {
        let handler = self.routes.lock().taps.0.iter().find_map(|(session, prefix, handler)| {
            let takes = session == event.session && event.method.starts_with(prefix);
            handler.upgrade().filter(|_| takes)
        });
        let Some(handler) = handler else { return false };
        (*handler.lock())(event);
        true
    }
}
