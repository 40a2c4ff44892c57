//! Accepts connections, and takes each through the checks.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::{Arc, Weak};
use std::time::Duration;

use cloche_policy::{AllowRule, AllowedAddress, Placement, Policy, Target};
use cloche_protocol::tokens::PublicKey;
use cloche_protocol::tunnel::SESSION_PROBE;
use futures::future::BoxFuture;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::Upstream;
use crate::blocklists::{Blocklists, Followed};
use crate::connect::{self, Connect};
use crate::dial::{self, Resolver};
use crate::directory::{Directory, Member};
use crate::lookup::{Lookup, RECHECK};
use crate::personas;
use crate::relay::relay;
use crate::report::Reporter;
use crate::tokens::Tokens;
use crate::verdict::{Denial, Open, Subject};

const ANSWER_DEADLINE: Duration = Duration::from_secs(5);
/// Connections from one address that have not shown a token yet.
const MAX_STRANGERS: usize = 512;

pub struct Proxy {
    tokens: Tokens,
    directory: Directory,
    placement: Placement,
    resolver: Resolver,
    is_own_port: Box<dyn Fn(u16) -> bool + Send + Sync>,
    blocklists: Blocklists,
    lookup: Lookup,
    reporter: Option<Reporter>,
    drain: Duration,
}

/// The upstream that one tunnel goes through.
struct Hop {
    namespace: String,
    persona: String,
    upstream: Upstream,
    server: Target,
    resolved: Vec<IpAddr>,
}

impl Proxy {
    /// `key` checks the sessions' egress tokens.
    pub fn new(key: PublicKey, directory: Directory, placement: Placement) -> Self {
        let resolver = dial::system_resolver(placement);
        let (is_own_port, blocklists) = (Box::new(|_| false), Blocklists::default());
        Self {
            tokens: Tokens::new(key),
            directory,
            placement,
            resolver,
            is_own_port,
            blocklists,
            lookup: Lookup::default(),
            reporter: None,
            drain: Duration::ZERO,
        }
    }

    /// Lets open tunnels go on for this long after the stop. The policy still holds them.
    pub fn with_drain(self, drain: Duration) -> Self {
        Self { drain, ..self }
    }

    /// Without this, a policy that names a blocklist reaches nothing.
    pub fn with_blocklists(self, blocklists: Blocklists) -> Self {
        Self { blocklists, ..self }
    }

    /// Without this, a session that has a persona reaches nothing, and no approval opens a host.
    pub fn with_lookup(self, lookup: Lookup) -> Self {
        Self { lookup, ..self }
    }

    pub fn with_reporter(self, reporter: Reporter) -> Self {
        Self { reporter: Some(reporter), ..self }
    }

    /// Looks names up with `resolve`, in place of the system's resolver.
    pub fn with_resolver<F>(self, resolve: impl Fn(String) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<Vec<IpAddr>>> + Send + 'static,
    {
        Self { resolver: Box::new(move |name| Box::pin(resolve(name))), ..self }
    }

    /// Refuses these ports on every address of this machine, whatever a policy says.
    pub fn with_own_ports(self, is_own: impl Fn(u16) -> bool + Send + Sync + 'static) -> Self {
        Self { is_own_port: Box::new(is_own), ..self }
    }

    /// Serves until `stop`, and closes every tunnel that outlasts the drain.
    pub fn serve(self, listener: TcpListener, stop: CancellationToken) -> BoxFuture<'static, ()> {
        Box::pin(async move {
            let proxy = Arc::new(self);
            let (tunnels, cut) = (TaskTracker::new(), CancellationToken::new());
            let _cut_at_the_end = cut.clone().drop_guard();
            let mut strangers = HashMap::<IpAddr, Weak<()>>::new();
            while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
                let (client, peer) = match accepted {
                    Ok(accepted) => accepted,
                    Err(cause) => {
                        tracing::warn!(%cause, "the egress proxy cannot accept a connection");
                        sleep(Duration::from_millis(100)).await;
                        continue;
                    }
                };
                strangers.retain(|_, count| count.strong_count() > 0);
                let stranger =
                    strangers.get(&peer.ip()).and_then(Weak::upgrade).unwrap_or_default();
                if Arc::strong_count(&stranger) <= MAX_STRANGERS {
                    strangers.insert(peer.ip(), Arc::downgrade(&stranger));
                    let handle = proxy.clone().handle(client, stranger);
                    tunnels.spawn(cut.clone().run_until_cancelled_owned(handle));
                }
            }
            drop(listener);
            tunnels.close();
            let _ = timeout(proxy.drain, tunnels.wait()).await;
        })
    }

    async fn handle(self: Arc<Self>, mut client: TcpStream, stranger: Arc<()>) {
        let _ = client.set_nodelay(true);
        let mut subject = Subject { reporter: self.reporter.clone(), ..Subject::default() };
        let request = connect::read(&mut client).await;
        drop(stranger);
        let outcome = match request {
            Ok(Some(request)) if request.target.to_string() == SESSION_PROBE => {
                let uid = self.tokens.session_uid(&request.token);
                let answer = match uid.and_then(|uid| self.directory.member(&uid)) {
                    Some(_) => "HTTP/1.1 204 No Content\r\n\r\n".to_owned(),
                    None => Denial::Unauthorized.response(),
                };
                return drop(timeout(ANSWER_DEADLINE, client.write_all(answer.as_bytes())).await);
            }
            Ok(Some(request)) => self.open(&mut client, request, &mut subject).await,
            Ok(None) => Ok(()),
            Err(denial) => Err(denial),
        };
        if let Err(denial) = outcome {
            subject.record(denial.verdict(), &denial.to_string());
            let _ = timeout(ANSWER_DEADLINE, client.write_all(denial.response().as_bytes())).await;
        }
    }

    /// An error here is still to be answered. Once the answer is 200, a tunnel can only be cut.
    async fn open(
        &self,
        client: &mut TcpStream,
        Connect { target, token, early }: Connect,
        subject: &mut Subject,
    ) -> Result<(), Denial> {
        subject.target = Some(target.clone());
        let uid = self.tokens.session_uid(&token).ok_or(Denial::Unauthorized)?;
        let mut member = self.directory.member(&uid).ok_or(Denial::Unauthorized)?;
        let policy = member.policy.borrow_and_update().clone();
        subject.session = Some(member.label.clone());
        subject.namespace = Some(policy.namespace.clone());
        subject.policy = Some(policy.name.clone());

        let _slot = member.tunnels.clone().try_acquire_owned().map_err(|_| Denial::TooMany)?;
        let policy = self.policy_for(policy, &member.label, &target).await?;
        let permit = policy.check(&target, self.placement)?;
        let persona = member.persona.clone();
        persona.iter().try_for_each(|name| policy.check_persona(name))?;
        let mut lists = self.blocklists.follow(&policy);
        // Before the lookup, which would itself tell the domain's owner something.
        lists.check(&target.host, &[]).await.map_err(Denial::Blocklisted)?;
        let resolved = dial::resolve(&target.host, &self.resolver).await?;
        lists.check(&target.host, &resolved).await.map_err(Denial::Blocklisted)?;
        let addresses = permit.admit(&resolved, |socket| self.is_own(socket))?;
        let ((mut site, address), hop) = match persona {
            None => (dial::dial(&target, addresses).await?, None),
            Some(name) => match self.chain(&policy, &name, addresses).await {
                Ok((connected, hop)) => (connected, Some(hop)),
                Err(cause) => return Err(Denial::Persona(name, Box::new(cause))),
            },
        };
        subject.private_range = permit.private_range(address).map(|range| range.to_string());
        subject
            .record(if permit.is_listed() { "allowed" } else { "unlisted" }, &permit.to_string());

        let _open = Open::count();
        tokio::select! {
            // First, so that a change during the lookup or the dial lets no byte through.
            biased;
            reason = self.revocation(&mut member, lists, &target, address, hop.as_ref()) => {
                subject.record("revoked", &reason);
            }
            outcome = relay(client, &mut site, &target, early, address.is_private(&policy)) => {
                if let Err(denial) = outcome {
                    subject.record(denial.verdict(), &denial.to_string());
                }
            }
        }
        Ok(())
    }

    /// Whether only a person's approval could allow it.
    fn needs_approval(&self, policy: &Policy, target: &Target) -> bool {
        policy.approvals.hosts
            && policy.check(target, self.placement).is_err()
            && policy.check_access_request(&AllowRule::for_target(target), self.placement).is_ok()
    }

    async fn policy_for(
        &self,
        policy: Arc<Policy>,
        session: &str,
        target: &Target,
    ) -> Result<Arc<Policy>, Denial> {
        if !self.needs_approval(&policy, target) {
            return Ok(policy);
        }
        let opened = self.lookup.opened_hosts(&policy, session).await?;
        Ok(policy.with_opened(&opened, self.placement).into())
    }

    /// Connects to one of `sites` through the persona's upstream, whose address is checked too.
    async fn chain(
        &self,
        policy: &Policy,
        persona: &str,
        sites: Vec<AllowedAddress>,
    ) -> Result<((TcpStream, AllowedAddress), Hop), Denial> {
        let upstream = self.lookup.upstream(&policy.namespace, persona).await?;
        let server = personas::server_of(&upstream)?;
        let resolved = dial::resolve(&server.host, &self.resolver).await?;
        let is_own = |socket| self.is_own(socket);
        let servers = policy.admit_upstream(&server, self.placement, &resolved, is_own)?;
        let connected = personas::tunnel(&upstream, servers, sites).await?;
        let (namespace, persona) = (policy.namespace.clone(), persona.to_owned());
        Ok((connected, Hop { namespace, persona, upstream, server, resolved }))
    }

    /// Waits until the session ends, its persona changes, or its policy or a blocklist comes to
    /// refuse this tunnel.
    async fn revocation(
        &self,
        member: &mut Member,
        mut lists: Followed,
        target: &Target,
        to: AllowedAddress,
        hop: Option<&Hop>,
    ) -> String {
        let mut replaced = std::pin::pin!(async {
            let Some(hop) = hop else { return std::future::pending().await };
            self.lookup.replaced(&hop.namespace, &hop.persona, &hop.upstream).await;
            format!("persona {:?} was changed or deleted.", hop.persona)
        });
        loop {
            let is_opened = self.needs_approval(&member.policy.borrow(), target);
            tokio::select! {
                () = sleep(RECHECK), if is_opened => {}
                changed = member.policy.changed() => if changed.is_err() {
                    return "the session has ended.".to_owned();
                },
                () = lists.changed() => {}
                reason = &mut replaced => return reason,
            }
            let own = member.policy.borrow_and_update().clone();
            let policy = match self.policy_for(own.clone(), &member.label, target).await {
                Ok(policy) => policy,
                // A gateway that restarts cuts no tunnel.
                Err(_) if is_opened => {
                    own.with_opened(&[AllowRule::for_target(target)], self.placement).into()
                }
                Err(denial) => return denial.to_string(),
            };
            let permit = policy.check(target, self.placement);
            let admitted = permit.and_then(|permit| permit.admit(&[to.socket().ip()], |_| false));
            let admitted = admitted.and_then(|sites| {
                let Some(hop) = hop else { return Ok(sites) };
                policy.check_persona(&hop.persona)?;
                policy.admit_upstream(&hop.server, self.placement, &hop.resolved, |_| false)
            });
            if let Err(refusal) = admitted {
                return refusal.to_string();
            }
            lists = self.blocklists.follow(&policy);
            if let Err(reason) = lists.check(&target.host, &[to.socket().ip()]).await {
                return reason;
            }
        }
    }

    fn is_own(&self, socket: SocketAddr) -> bool {
        // Only an address of this machine can be bound.
        (self.is_own_port)(socket.port())
            && (socket.ip().is_loopback() || UdpSocket::bind((socket.ip(), 0)).is_ok())
    }
}
