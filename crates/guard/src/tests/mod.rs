//! A guard with no browser: requests go in, and what would have left is counted.

mod effects;
mod properties;
mod tables;

use std::time::{Duration, Instant};

use cloche_policy::{Placement, Policy, Target};
use serde_json::json;

use crate::{AgentAction, Context, Effect, Event, Frame, Guard, Request};

const TAB: &str = "tab";

struct Rig {
    guard: Guard,
    policy: Policy,
    now: Instant,
    person_has_control: bool,
    /// Every request that was paused. Its index is its id.
    requests: Vec<Request>,
    /// The requests that were let go, each with the body that it left with.
    sent: Vec<(usize, Vec<u8>)>,
    failed: Vec<usize>,
}

fn policy(mode: &str) -> Policy {
    let allow = json!([{ "host": "shop.test" }, { "host": "shop.test", "methods": ["POST"], "paths": ["/search"] }]);
    serde_json::from_value(json!({ "actions": { "mode": mode }, "egress": { "allow": allow } }))
        .unwrap()
}

fn shop() -> Target {
    Target::of_url(&"https://shop.test".parse().unwrap()).unwrap()
}

impl Rig {
    fn new(mode: &str) -> Self {
        Self {
            guard: Guard::new(0),
            policy: policy(mode),
            now: Instant::now(),
            person_has_control: false,
            requests: Vec::new(),
            sent: Vec::new(),
            failed: Vec::new(),
        }
    }

    fn with<T>(&mut self, call: impl FnOnce(&mut Guard, &Context) -> T) -> T {
        let cx = Context {
            now: self.now,
            policy: &self.policy,
            placement: Placement::Cluster,
            person_has_control: self.person_has_control,
            is_restoring: false,
            redact: &str::to_owned,
            connect_error: &|_, _| None,
        };
        let result = call(&mut self.guard, &cx);
        for effect in self.guard.take_effects() {
            match effect {
                Effect::Continue { paused_id, .. } => {
                    let id: usize = paused_id.parse().unwrap();
                    self.sent.push((id, self.requests[id].body.clone()));
                }
                Effect::Replace { paused_id, body, .. } => {
                    self.sent.push((paused_id.parse().unwrap(), body));
                }
                Effect::Fail { paused_id, .. } => self.failed.push(paused_id.parse().unwrap()),
                _ => {}
            }
        }
        result
    }

    fn event(&mut self, event: Event) {
        self.with(|guard, cx| guard.handle(event, cx));
    }

    fn act(&mut self, id: &str) -> &mut AgentAction {
        let (id, tab) = (id.to_owned(), TAB.to_owned());
        self.guard.action.insert(AgentAction { id, tab, owns_scripts: true, ..Default::default() })
    }

    /// `line` is a resource type, a method and an address, which may leave out the shop's origin.
    fn request(&mut self, line: &str, body: &str) -> usize {
        let [resource, method, url] = line.split(' ').collect::<Vec<_>>()[..] else { panic!() };
        let url = url::Url::parse("https://shop.test").unwrap().join(url).unwrap();
        let id = self.requests.len().to_string();
        let mut request = Request::new(&id, &id, resource, method, url);
        let tab = Some(TAB.to_owned());
        request.frame =
            Frame { id: TAB.to_owned(), tab, has_own_session: true, has_document: true };
        request.set_body(body.into(), true);
        self.requests.push(request.clone());
        self.event(Event::Paused(request.into()));
        self.requests.len() - 1
    }

    fn offer(&mut self, action: &str) -> Option<String> {
        self.with(|guard, cx| guard.offer(action, cx))
    }

    fn wait(&mut self, seconds: u64) {
        self.now += Duration::from_secs(seconds);
        self.event(Event::Tick);
    }

    fn leave_page(&mut self) {
        self.show("https://shop.test/");
    }

    fn show(&mut self, url: &str) {
        self.event(Event::PageLeft { session: TAB, tab: TAB, frame: TAB, url: url.parse().ok() });
    }
}
