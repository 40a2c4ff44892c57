use std::collections::{HashMap, HashSet};

use cloche_protocol::Delivery;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;

const LINES: [&str; 5] =
    ["XHR POST /a", "XHR POST /b", "XHR DELETE /a", "Document POST /a", "Document POST /b"];

#[derive(Clone, Debug)]
enum Move {
    Act(u8),
    EndAction,
    Request(&'static str, &'static str),
    Socket,
    Connect,
    Offer(u8),
    Approve { hold: Index, remember: bool },
    Reject(Index),
    CancelRestart,
    BytesLeave,
    Answer(Index),
    GiveUp(Index),
    CloseSocket(Index),
    LeavePage,
    Crash,
    CloseTab,
    Wait(u64),
}

fn any_move() -> impl Strategy<Value = Move> {
    let request = (prop::sample::select(&LINES[..]), prop::sample::select(&["a=1", "a=2"][..]));
    let plain = [Move::EndAction, Move::Socket, Move::Connect, Move::BytesLeave];
    let endings = [Move::CancelRestart, Move::LeavePage, Move::Crash, Move::CloseTab];
    prop_oneof![
        3 => (0..2_u8).prop_map(Move::Act),
        8 => request.prop_map(|(line, body)| Move::Request(line, body)),
        5 => (0..2_u8).prop_map(Move::Offer),
        5 => (any::<Index>(), prop::bool::weighted(0.1))
            .prop_map(|(hold, remember)| Move::Approve { hold, remember }),
        1 => any::<Index>().prop_map(Move::Reject),
        2 => any::<Index>().prop_map(Move::Answer),
        2 => any::<Index>().prop_map(Move::GiveUp),
        1 => any::<Index>().prop_map(Move::CloseSocket),
        6 => prop::sample::select(plain.to_vec()),
        1 => prop::sample::select(endings.to_vec()),
        1 => prop::sample::select(&[1, 40, 3600][..]).prop_map(Move::Wait),
    ]
}

/// A write, as an approver is shown it.
type Write = (String, Vec<u8>);

/// What people have seen and said, kept apart from the guard's own state.
#[derive(Default)]
struct Approver {
    offered: Vec<(String, Write)>,
    /// Approvals that no write has used yet, by hold.
    unspent: HashMap<String, Write>,
    spent: HashSet<String>,
    remembered: HashSet<String>,
    outcomes: HashMap<String, Delivery>,
    sockets: usize,
}

impl Approver {
    fn play(&mut self, rig: &mut Rig, next: Move) {
        let request = |index: Index| index.index(rig.requests.len().max(1)).to_string();
        match next {
            Move::Act(id) => _ = rig.act(&id.to_string()),
            Move::EndAction => rig.guard.action = None,
            Move::Request(line, body) => _ = rig.request(line, body),
            Move::Socket => {
                let (id, url) = (format!("s{}", self.sockets), "wss://shop.test/".parse().unwrap());
                self.sockets += 1;
                rig.event(Event::SocketCreated {
                    session: TAB,
                    request: Request::socket(&id, url).into(),
                });
            }
            Move::Connect => {
                if rig.guard.sockets.connect(&shop(), rig.now) == Some(true) {
                    self.spend(rig, ("WEBSOCKET wss://shop.test/".to_owned(), Vec::new()));
                }
            }
            Move::Offer(action) => {
                let Some(hold) = rig.offer(&action.to_string()) else { return };
                let request = &rig.guard.held(&hold).unwrap().request;
                self.offered.push((hold, (request.endpoint(), request.body.clone())));
            }
            Move::Approve { .. } | Move::Reject(_) if self.offered.is_empty() => {}
            Move::Approve { hold, remember } => {
                let (hold, write) = hold.get(&self.offered).clone();
                rig.guard.await_repeat(&hold);
                if rig.with(|guard, cx| guard.release(&hold, remember, cx)).is_ok() {
                    self.remembered.extend(remember.then(|| write.0.clone()));
                    assert!(!self.spent.contains(&hold), "released after it was sent");
                    assert!(self.unspent.insert(hold, write).is_none(), "released twice");
                }
            }
            Move::Reject(hold) => {
                rig.with(|guard, cx| guard.reject(&hold.get(&self.offered).0, cx))
            }
            Move::CancelRestart => rig.guard.cancel_restart(),
            Move::BytesLeave => rig.event(Event::BytesLeaving(&shop())),
            Move::Answer(index) => {
                let network_id = &request(index);
                rig.event(Event::Answered { network_id, status: Some(200), redirect_of: None });
            }
            Move::GiveUp(index) => {
                let network_id = &request(index);
                rig.event(Event::Failed { network_id, error: "net::ERR_ABORTED" });
            }
            Move::CloseSocket(index) => {
                let network_id = &format!("s{}", index.index(self.sockets.max(1)));
                rig.event(Event::SocketClosed { network_id });
            }
            Move::LeavePage => rig.leave_page(),
            Move::Crash => rig.event(Event::TabCrashed { tab: TAB }),
            Move::CloseTab => rig.event(Event::Detached { session: TAB, tab: Some(TAB) }),
            Move::Wait(seconds) => rig.wait(seconds),
        }
    }

    /// A write has left. It needs an approval of its own, which is not reported as unsent.
    fn spend(&mut self, rig: &Rig, write: Write) {
        let is_open = |hold: &str| {
            !matches!(rig.guard.delivery_of(hold, rig.now), Some(Delivery::NotSent { .. }))
        };
        let own = self.unspent.iter().filter(|(hold, own)| **own == write && is_open(hold));
        match own.map(|(hold, _)| hold.clone()).min() {
            Some(hold) => {
                self.unspent.remove(&hold);
                self.spent.insert(hold);
            }
            None => assert!(self.remembered.contains(&write.0), "{write:?} left unapproved"),
        }
    }

    fn check_outcomes(&mut self, rig: &mut Rig) {
        for ended in rig.guard.take_ended_holds() {
            assert!(rig.guard.held(&ended.id).is_none(), "it has ended, and is still held");
            let earlier = self.outcomes.insert(ended.id, ended.delivery);
            assert!(!earlier.is_some_and(|it| it.is_final()), "a final outcome was replaced");
        }
    }
}

/// Plays the moves under Confirm, and then lets every deadline pass.
fn play(moves: Vec<Move>) -> (Rig, Approver) {
    let (mut rig, mut approver) = (Rig::new("Confirm"), Approver::default());
    for next in moves.into_iter().chain([Move::Wait(24 * 3600)]) {
        let before = rig.sent.len();
        approver.play(&mut rig, next);
        for (id, body) in &rig.sent[before..] {
            approver.spend(&rig, (rig.requests[*id].endpoint(), body.clone()));
        }
        approver.check_outcomes(&mut rig);
    }
    (rig, approver)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 500, ..Default::default() })]

    #[test]
    fn nothing_is_sent_twice_or_unapproved_and_no_request_stays_paused(
        moves in prop::collection::vec(any_move(), 0..60)
    ) {
        let (rig, _) = play(moves);
        let mut answered = Vec::from_iter(rig.sent.iter().map(|(id, _)| *id).chain(rig.failed));
        answered.sort_unstable();
        prop_assert_eq!(answered, Vec::from_iter(0..rig.requests.len()));
    }

    #[test]
    fn every_offered_hold_ends_in_exactly_one_outcome(moves in prop::collection::vec(any_move(), 0..60)) {
        let (rig, approver) = play(moves);
        prop_assert_eq!(rig.guard.next_deadline(), None);
        for (hold, (endpoint, _)) in &approver.offered {
            prop_assert_eq!(rig.guard.ended_holds().filter(|it| it.id == *hold).count(), 1);
            let is_approved = approver.spent.contains(hold)
                || approver.unspent.contains_key(hold)
                || approver.remembered.contains(endpoint);
            let is_unsent = matches!(approver.outcomes[hold], Delivery::NotSent { .. });
prop_assert!(is_approved || is_unsent);
        }
    }
}
