//! Whole lives, under any order of events. The model applies each step as an owner does.

use cloche_protocol::Isolation;
use proptest::prelude::*;

use super::*;
use crate::{Cause, NoRoom, Phase, PodState, Reason, Step, Turn, next_step};

#[derive(Clone, Copy, Debug)]
enum Event {
    Seconds(i64),
    Room(bool),
    PodRuns,
    PodDies,
    PodEvicted,
    Isolated(bool),
    Idle(bool),
    Person(bool),
    Suspended(bool),
    Restore,
    Save,
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let event = prop_oneof![
        1 => (0..100_i64).prop_map(Event::Seconds),
        2 => prop::bool::weighted(0.8).prop_map(Event::Room),
        8 => Just(Event::PodRuns),
        1 => prop::sample::select(&[Event::PodDies, Event::PodEvicted]),
        8 => prop::bool::weighted(0.9).prop_map(Event::Isolated),
        2 => any::<bool>().prop_map(Event::Idle),
        2 => any::<bool>().prop_map(Event::Person),
        4 => any::<bool>().prop_map(Event::Suspended),
        8 => prop::sample::select(&[Event::Restore, Event::Save]),
    ];
    prop::collection::vec(event, 0..80)
}

struct Model {
    seen: Observed,
    browser: Status,
    has_room: bool,
    asks_for_save: bool,
    second: i64,
}

impl Model {
    fn happen(&mut self, event: Event) {
        let Self { seen, browser, .. } = self;
        let cause = Cause::new(Reason::Evicted, "why");
        match (event, &seen.pod) {
            (Event::Seconds(more), _) => self.second += more,
            (Event::Room(has), _) => self.has_room = has,
            (Event::PodRuns, PodState::Starting(_)) => seen.pod = PodState::Running,
            (Event::PodDies, pod) if pod.exists() => seen.pod = PodState::Ended(cause),
            (Event::PodEvicted, PodState::Running) => seen.pod = PodState::Evicted(cause),
            (Event::Isolated(is), _) if browser.bound.is_none() => {
                browser.isolation = if is { Isolation::Proven } else { Isolation::NotEnforced };
            }
            (Event::Idle(is), _) => browser.idle_millis = if is { u64::MAX } else { 0 },
            (Event::Person(is), _) => browser.takeover.person = is.then(|| "ada".into()),
            (Event::Suspended(is), _) => (spec(seen).suspended, seen.failed_resume) = (is, None),
            (Event::Restore, _) if seen.phase == Phase::Active => browser.awaits_restore = false,
            (Event::Save, _) if self.asks_for_save && seen.phase == Phase::Active => {
                (seen.is_saved, spec(seen).suspended) = (true, true);
            }
            _ => {}
        }
    }

    /// False once the session has ended.
    fn reconcile(&mut self) -> bool {
        let (seen, browser, now) = (&mut self.seen, &mut self.browser, at(self.second));
        (seen.turn, seen.browser) = (None, None);
        for _ in 0..10 {
            let step = next_step(seen, &TIMING, now);
            if seen.phase == Phase::Failed {
                assert!(matches!(step, Step::RemovePod | Step::Requeue(_) | Step::End(_)));
            }
            match step {
                Step::AskForRoom if self.has_room => seen.turn = Some(Turn::Now),
                Step::AskForRoom => seen.turn = Some(Turn::Refused(NoRoom::NoQueue)),
                Step::Admit => {
                    assert!(seen.turn == Some(Turn::Now) || spec(seen).suspended, "over the limit");
                    seen.is_resumed |= seen.phase == Phase::Suspended;
                    (seen.phase, seen.is_admitted, seen.since) = (Phase::Starting, true, Some(now));
                }
                Step::CreatePod => {
                    assert!(!seen.pod.exists(), "two pods");
                    assert!(seen.is_admitted && seen.phase == Phase::Starting);
                    seen.pod = PodState::Starting(Cause::new(Reason::PodStarting, ""));
                    *browser = Status { isolation: Isolation::Checking, ..status(None) };
                }
                Step::Contact => seen.browser = Some(Ok(browser.clone())),
                Step::Pin => seen.is_pinned = true,
                Step::Bind => {
                    assert!(seen.is_pinned && browser.isolation == Isolation::Proven);
                    browser.bound = status(Some(1)).bound;
                    browser.awaits_restore =
                        seen.spec.iter().any(|it| it.needs_restore(seen.is_resumed));
                    seen.browser = Some(Ok(browser.clone()));
                }
                Step::Serve(serving, _) => {
                    assert!(browser.bound.is_some());
                    assert!(serving.awaits_restore || !browser.awaits_restore, "ready too soon");
                    let reason = serving.suspension.map(|cause| cause.reason);
                    self.asks_for_save = reason.is_some_and(Reason::asks_for_save);
                    let is_free = browser.takeover.person.is_none();
                    assert!(!self.asks_for_save || is_free || reason == Some(Reason::Evicted));
                    (seen.phase, seen.is_ready) = (Phase::Active, !serving.awaits_restore);
                    return true;
                }
                Step::Suspend(Cause { reason, message }) => {
                    assert!(seen.is_saved || seen.phase != Phase::Active, "its state is lost");
                    seen.failed_resume = (reason == Reason::ResumeFailed).then_some(message);
                    (seen.phase, seen.is_ready) = (Phase::Suspended, false);
                    (seen.is_saved, seen.is_pinned, self.asks_for_save) = (false, false, false);
                }
                Step::Fail(_) => {
                    assert!(!seen.is_resumed || seen.phase == Phase::Active, "its state is lost");
                    seen.phase = Phase::Failed;
                }
                Step::RemovePod => {
                    assert!(matches!(seen.phase, Phase::Suspended | Phase::Failed));
                    seen.pod = PodState::None;
                }
                Step::Wait(..) | Step::StaySuspended(..) | Step::Requeue(_) => return true,
                Step::End(_) => return false,
                Step::ClaimPod => panic!("there is no warm pod"),
            }
        }
        panic!("it does not settle: {seen:?}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_order_of_events_doubles_a_pod_loses_a_state_or_serves_too_soon(
        events in events(),
        has_profile: bool,
    ) {
        let mut seen = session(json!({"suspendAfter": "1m"}));
        spec(&mut seen).settings.auth_profile = has_profile.then(|| "ada".into());
        let browser = status(None);
        let mut model = Model { seen, browser, has_room: true, asks_for_save: false, second: 0 };
        for event in events {
            model.happen(event);
            if !model.reconcile() {
                return Ok(());
            }
        }
        model.second = 3600;
        prop_assert!(!model.reconcile(), "it outlives its ttl");
    }
}
