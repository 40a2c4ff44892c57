//! How fast an identity may call, and how fast a peer may guess.

use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};

use super::Fingerprint;
use super::recent::Recent;

const GUESSES: Quota = Quota::per_minute(NonZeroU32::new(30).expect("not zero"));

/// The error is the time until it would pass.
fn spend(limiter: &DefaultDirectRateLimiter) -> Result<(), Duration> {
    limiter.check().map_err(|until| until.wait_time_from(limiter.clock().now()))
}

#[derive(Default)]
pub(super) struct Calls(Recent<String, DefaultDirectRateLimiter>);

impl Calls {
    pub fn count(&self, name: &str, per_minute: NonZeroU32) -> Result<(), Duration> {
        let new = || RateLimiter::direct(Quota::per_minute(per_minute));
        self.0.with(name.to_owned(), new, |limiter| spend(limiter))
    }
}

/// Behind an ingress all callers are one peer, so a guesser must not lock the others out. Tokens
/// that have passed before are still checked, and a stale client's retries count as one guess.
#[derive(Default)]
pub(super) struct Guesses {
    peers: Recent<IpAddr, Peer>,
    passed: Recent<Fingerprint, ()>,
    failed: Recent<Fingerprint, ()>,
}

struct Peer {
    limiter: DefaultDirectRateLimiter,
    barred_until: Instant,
}

impl Guesses {
    pub fn has_passed(&self, token: &Fingerprint) -> bool {
        self.passed.lock().contains_key(token)
    }

    /// How long this peer must wait before a token that is new to us is looked at.
    pub fn bar(&self, peer: IpAddr) -> Option<Duration> {
        let until = self.peers.lock().get(&network(peer))?.barred_until;
        until.checked_duration_since(Instant::now())
    }

    pub fn pass(&self, token: Fingerprint) {
        self.passed.lock().insert(token, ());
    }

    pub fn fail(&self, peer: IpAddr, token: Fingerprint) {
        self.passed.lock().remove(&token);
        if self.failed.lock().insert(token, ()).is_some() {
            return;
        }
        let new = || Peer { limiter: RateLimiter::direct(GUESSES), barred_until: Instant::now() };
        self.peers.with(network(peer), new, |peer| {
            if let Err(wait) = spend(&peer.limiter) {
                peer.barred_until = Instant::now() + wait;
            }
        });
    }
}

/// One IPv6 machine has a whole /64 to call from.
fn network(peer: IpAddr) -> IpAddr {
    match peer.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}
