//! Accepts connections, and takes each through the checks.

use std::collections::HashMap;
use std::io;
use std::net::IpAddr;
use std::sync::{Arc, Weak};
use std::time::Duration;

use cloche_policy::Placement;
use cloche_protocol::tokens::{SigningKey, TokenError};
use cloche_protocol::tunnel::{INSPECT_HEADER, PRIVATE_HEADER, SESSION_PROBE, acceptor};
use cloche_relay::Stream;
use futures::future::BoxFuture;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::admission::{Admission, Rules};
use crate::blocklists::Blocklists;
use crate::connect::{self, Connect, HEAD_DEADLINE};
use crate::dial::{self, Dialer};
use crate::directory::Directory;
use crate::greeting::TLS_HANDSHAKE;
use crate::inspect::Inspection;
use crate::lookup::Lookup;
use crate::report::Reporter;
use crate::tls::SiteTls;
use crate::tokens::Tokens;
use crate::verdict::{Denial, Open, Subject};
use crate::{CompanyNetwork, tunnel};

const ANSWER_DEADLINE: Duration = Duration::from_secs(5);
/// Connections from one address that have not shown a token yet.
const MAX_STRANGERS: usize = 512;

pub struct Proxy {
    acceptor: TlsAcceptor,
    tokens: Tokens,
    directory: Directory,
    admission: Admission,
    site_tls: SiteTls,
    reporter: Option<Reporter>,
    drain: Duration,
}

impl Proxy {
    /// `key` is the one that signs the sessions' egress tokens.
    pub fn new(
        key: &SigningKey,
        directory: Directory,
        placement: Placement,
    ) -> Result<Self, TokenError> {
        Ok(Self {
            acceptor: acceptor(key)?,
            tokens: Tokens::new(key.public().clone()),
            directory,
            admission: Admission {
                placement,
                dialer: Dialer { resolver: dial::system_resolver(placement), company: None },
                is_own_port: Box::new(|_| false),
                blocklists: Blocklists::default(),
                lookup: Lookup::default(),
                inspects: true,
            },
            site_tls: SiteTls::default(),
            reporter: None,
            drain: Duration::ZERO,
        })
    }

    /// Lets open connections go on for this long after the stop. The policy still holds them.
    pub fn with_drain(self, drain: Duration) -> Self {
        Self { drain, ..self }
    }

    /// Without this, a policy that names a blocklist reaches nothing.
    pub fn with_blocklists(mut self, blocklists: Blocklists) -> Self {
        self.admission.blocklists = blocklists;
        self
    }

    /// Without this, a session that has a persona reaches nothing, and no approval opens a host or
    /// lets a write through.
    pub fn with_lookup(mut self, lookup: Lookup) -> Self {
        self.admission.lookup = lookup;
        self
    }

    pub fn with_reporter(self, reporter: Reporter) -> Self {
        Self { reporter: Some(reporter), ..self }
    }

    pub fn with_network(mut self, CompanyNetwork { authorities, proxy }: CompanyNetwork) -> Self {
        self.admission.dialer.company = proxy;
        Self { site_tls: SiteTls::new(authorities), ..self }
    }

    /// False gives every host a tunnel, for a Chrome that Cloche has not started.
    pub fn with_inspection(mut self, inspects: bool) -> Self {
        self.admission.inspects = inspects;
        self
    }

    /// Looks names up with `resolve`, in place of the system's resolver.
    pub fn with_resolver<F>(mut self, resolve: impl Fn(String) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = io::Result<Vec<IpAddr>>> + Send + 'static,
    {
        self.admission.dialer.resolver = Box::new(move |name| Box::pin(resolve(name)));
        self
    }

    /// Refuses these ports on every address of this machine, whatever a policy says.
    pub fn with_own_ports(mut self, is_own: impl Fn(u16) -> bool + Send + Sync + 'static) -> Self {
        self.admission.is_own_port = Box::new(is_own);
        self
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

    async fn handle(self: Arc<Self>, client: TcpStream, stranger: Arc<()>) {
        let Ok(Some((mut client, is_encrypted))) =
            timeout(HEAD_DEADLINE, self.accept(client)).await
        else {
            return;
        };
        let mut subject = Subject { reporter: self.reporter.clone(), ..Subject::default() };
        let request = connect::read(&mut client).await;
        drop(stranger);
        let denial = match request {
            Ok(None) => return,
            Ok(Some(_)) if !is_encrypted => Denial::Unencrypted,
            Ok(Some(request)) if request.target.to_string() == SESSION_PROBE => {
                let uid = self.tokens.session_uid(&request.token);
                let head = match uid.and_then(|uid| self.directory.member(&uid)) {
                    Some(_) => "HTTP/1.1 204 No Content\r\n\r\n".to_owned(),
                    None => Denial::Unauthorized.response(),
                };
                answer(&mut client, &head).await;
                return;
            }
            Ok(Some(request)) => match Box::pin(self.open(client, request, &mut subject)).await {
                Ok(()) => return,
                Err((denial, unanswered)) => {
                    client = unanswered;
                    denial
                }
            },
            Err(denial) => denial,
        };
        subject.record(denial.verdict(), &denial.to_string());
        answer(&mut client, &denial.response()).await;
    }

    /// Also says whether it is TLS. A client that speaks plainly is told why it is refused.
    async fn accept(&self, client: TcpStream) -> Option<(Stream, bool)> {
        let (_, mut first) = (client.set_nodelay(true), [0]);
        client.peek(&mut first).await.ok()?;
        Some(match first {
            [TLS_HANDSHAKE] => (Box::new(self.acceptor.accept(client).await.ok()?), true),
            _ => (Box::new(client), false),
        })
    }

    /// An error here is still to be answered. Once the answer is 200, a connection can only be cut.
    async fn open(
        &self,
        mut client: Stream,
        Connect { target, token, can_inspect, early }: Connect,
        subject: &mut Subject,
    ) -> Result<(), (Denial, Stream)> {
        let admitted = async {
            subject.target = Some(target.clone());
            let uid = self.tokens.session_uid(&token).ok_or(Denial::Unauthorized)?;
            let member = self.directory.member(&uid).ok_or(Denial::Unauthorized)?;
            let policy = member.policy.borrow().clone();
            subject.session = Some(member.label.clone());
            subject.namespace = Some(policy.namespace.clone());
            subject.policy = Some(policy.name.clone());
            let slot = member.allowance.connections.clone().try_acquire_owned();
            let (slot, rules) =
                (slot.map_err(|_| Denial::TooMany)?, Rules::new(member, self.admission.placement));
            let connected = self.admission.connect(&rules, target, can_inspect, subject).await?;
            Ok((slot, rules, connected))
        };
        let (_slot, rules, (site, route, lists)) = match admitted.await {
            Ok(admitted) => admitted,
            Err(denial) => return Err((denial, client)),
        };
        let _open = Open::count();
        let is_private = route.address.is_some_and(|address| address.is_private(&rules.policy()));
        let inspection = Inspection::new(&self.admission, &self.site_tls, &rules, &route, subject);
        let inspection = Some(inspection).filter(|it| can_inspect && it.is_wanted());
        let carry = async {
            let headers = [(PRIVATE_HEADER, is_private), (INSPECT_HEADER, inspection.is_some())];
            let headers = headers
                .iter()
                .filter(|(_, is_set)| *is_set)
                .map(|(name, _)| format!("{name}: 1\r\n"));
            if !answer(
                &mut client,
                &format!("HTTP/1.1 200 OK\r\n{}\r\n", String::from_iter(headers)),
            )
            .await
            {
                return Ok(());
            }
            match &inspection {
                Some(inspection) => inspection.carry(client, site, early).await,
                None => tunnel::carry(client, site, &route.target, early).await,
            }
        };
        let is_judged = || inspection.as_ref().is_some_and(Inspection::is_judged);
        tokio::select! {
            // First, so that a change during the lookup or the dial lets no byte through.
            biased;
            reason = self.admission.revocation(rules.clone(), lists, &route, is_judged) => {
                subject.record("revoked", &reason);
            }
            outcome = carry => if let Err(denial) = outcome {
                subject.record(denial.verdict(), &denial.to_string());
            },
        }
        Ok(())
    }
}

async fn answer(client: &mut Stream, head: &str) -> bool {
    let sent = async {
        client.write_all(head.as_bytes()).await?;
        client.flush().await
    };
    matches!(timeout(ANSWER_DEADLINE, sent).await, Ok(Ok(())))
}
