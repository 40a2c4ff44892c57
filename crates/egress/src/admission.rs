//! Whether a connection may be made, making it, and how long it may stay.

use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::Arc;

use cloche_policy::{AllowRule, AllowedAddress, Host, Placement, Policy, Target};
use cloche_protocol::egress::ProxyProtocol;
use parking_lot::Mutex;
use tokio::net::TcpStream;
use tokio::time::sleep;

use crate::blocklists::{Blocklists, Followed};
use crate::dial::Dialer;
use crate::directory::Member;
use crate::lookup::{Lookup, RECHECK};
use crate::upstream::{self, Fault};
use crate::verdict::{Denial, Subject};
use crate::{CompanyProxy, Upstream};

/// Of a site's addresses, a persona's upstream is asked for this many.
const MAX_ATTEMPTS: usize = 3;

pub(crate) struct Admission {
    pub placement: Placement,
    pub dialer: Dialer,
    pub is_own_port: Box<dyn Fn(u16) -> bool + Send + Sync>,
    pub blocklists: Blocklists,
    pub lookup: Lookup,
    /// False where the browsers cannot be made to trust a forwarder.
    pub inspects: bool,
}

/// A session's policy as it is now, with the hosts that people have opened for it.
#[derive(Clone)]
pub(crate) struct Rules {
    pub member: Member,
    opened: Arc<Mutex<Vec<AllowRule>>>,
    placement: Placement,
}

/// How one connection reaches its site.
pub(crate) struct Route {
    pub target: Target,
    /// None where only a company's proxy knows it.
    pub address: Option<AllowedAddress>,
    /// Whether it ends at a company's proxy, which is still to be asked for the site.
    pub is_forwarded: bool,
    persona: Option<Persona>,
}

struct Persona {
    namespace: String,
    name: String,
    upstream: Upstream,
    server: Target,
    resolved: Vec<IpAddr>,
    admitted: Vec<AllowedAddress>,
}

impl Rules {
    pub fn new(member: Member, placement: Placement) -> Self {
        Self { member, opened: Arc::default(), placement }
    }

    pub fn policy(&self) -> Arc<Policy> {
        let (own, opened) = (self.member.policy.borrow().clone(), self.opened.lock());
        if opened.is_empty() { own } else { own.with_opened(&opened, self.placement).into() }
    }

    /// Whether only a person's approval could allow it.
    fn needs_approval(&self, target: &Target) -> bool {
        let policy = self.member.policy.borrow();
        policy.approvals.hosts
            && policy.check(target, self.placement).is_err()
            && policy.check_access_request(&AllowRule::for_target(target), self.placement).is_ok()
    }

    async fn look_up_opened(&self, lookup: &Lookup, target: &Target) -> Result<(), Denial> {
        if self.needs_approval(target) {
            let policy = self.member.policy.borrow().clone();
            let opened = lookup.opened_hosts(&policy, &self.member.label).await?;
            *self.opened.lock() = opened;
        }
        Ok(())
    }
}

impl Admission {
    /// `can_inspect` is what the client says of itself.
    pub async fn connect(
        &self,
        rules: &Rules,
        target: Target,
        can_inspect: bool,
        subject: &mut Subject,
    ) -> Result<(TcpStream, Route, Followed), Denial> {
        rules.look_up_opened(&self.lookup, &target).await?;
        let policy = rules.policy();
        let permit = policy.check(&target, self.placement)?;
        let persona = rules.member.persona.as_deref();
        persona.iter().try_for_each(|name| policy.check_persona(name))?;
        let mut lists = self.blocklists.follow(&policy);
        // Before the lookup, which would itself tell the domain's owner something.
        lists.check(&target.host, &[]).await.map_err(Denial::Blocklisted)?;
        if self.inspects && !can_inspect && policy.inspects(&target) {
            return Err(Denial::NoTunnel(target));
        }
        let resolved = self.dialer.resolve(&target).await?;
        lists.check(&target.host, &resolved).await.map_err(Denial::Blocklisted)?;
        let addresses = permit.admit(&resolved, |socket| self.is_own(socket))?;
        let persona = match persona {
            Some(name) => Some(self.persona(&policy, name).await.map_err(of_persona(name))?),
            None => None,
        };
        let forwarder = self.forwarder_for(&target).filter(|_| can_inspect && persona.is_none());
        let mut route = Route { target, address: None, is_forwarded: forwarder.is_some(), persona };
        let site;
        (site, route.address) = match forwarder {
            Some(company) => (company.dial().await?, addresses.first().copied()),
            None => self.dial(&route, addresses).await?,
        };
        let range = route.address.and_then(|address| permit.private_range(address));
        subject.private_range = range.map(|range| range.to_string());
        subject
            .record(if permit.is_listed() { "allowed" } else { "unlisted" }, &permit.to_string());
        Ok((site, route, lists))
    }

    /// Most companies' proxies give no tunnel to port 80, and take plain requests instead.
    pub fn forwarder_for(&self, target: &Target) -> Option<&CompanyProxy> {
        let company = self.dialer.company_for(target)?;
        (target.port == 80 && company.upstream.protocol == ProxyProtocol::Http).then_some(company)
    }

    pub async fn dial_again(&self, route: &Route) -> Result<TcpStream, Denial> {
        Ok(self.dial(route, Vec::from_iter(route.address)).await?.0)
    }

    async fn dial(
        &self,
        route: &Route,
        addresses: Vec<AllowedAddress>,
    ) -> Result<(TcpStream, Option<AllowedAddress>), Denial> {
        match &route.persona {
            None => self.dialer.dial(&route.target, &addresses).await,
            Some(persona) => {
                self.chain(persona, addresses).await.map_err(of_persona(&persona.name))
            }
        }
    }

    /// The upstream's own address is checked too.
    async fn persona(&self, policy: &Policy, name: &str) -> Result<Persona, Denial> {
        let upstream = self.lookup.upstream(&policy.namespace, name).await?;
        let server = upstream::server_of(&upstream)?;
        let resolved = self.dialer.resolve(&server).await?;
        let admitted =
            policy.admit_upstream(&server, self.placement, &resolved, |it| self.is_own(it))?;
        let (namespace, name) = (policy.namespace.clone(), name.to_owned());
        Ok(Persona { namespace, name, upstream, server, resolved, admitted })
    }

    /// A persona is given a checked address and not the name, which it could resolve to another.
    async fn chain(
        &self,
        persona: &Persona,
        mut sites: Vec<AllowedAddress>,
    ) -> Result<(TcpStream, Option<AllowedAddress>), Denial> {
        let failed = |fault: Fault| Denial::Unreachable(format!("its upstream proxy {fault}."));
        // Many proxies have no IPv6.
        sites.sort_by_key(|site| site.socket().is_ipv6());
        let mut first_refusal = None;
        for site in sites.into_iter().take(MAX_ATTEMPTS) {
            let (mut stream, _) = self.dialer.dial(&persona.server, &persona.admitted).await?;
            let address = Target { host: Host::Ip(site.socket().ip()), port: site.socket().port() };
            match upstream::ask(&mut stream, &persona.upstream, &address).await {
                Ok(()) => return Ok((stream, Some(site))),
                Err(fault @ Fault::Site(_)) => first_refusal = first_refusal.or(Some(fault)),
                Err(fault) => return Err(failed(fault)),
            }
        }
        let unresolved = || Denial::Unreachable("the site's name was not found in DNS.".to_owned());
        Err(first_refusal.map_or_else(unresolved, failed))
    }

    /// Waits until the session ends, its persona changes, or its policy or a blocklist comes to
    /// refuse this connection. `is_judged` says whether its requests are read.
    pub async fn revocation(
        &self,
        mut rules: Rules,
        mut lists: Followed,
        Route { target, address, persona, .. }: &Route,
        is_judged: impl Fn() -> bool,
    ) -> String {
        let mut replaced = std::pin::pin!(async {
            let Some(persona) = persona else { return std::future::pending().await };
            self.lookup.replaced(&persona.namespace, &persona.name, &persona.upstream).await;
            format!("persona {:?} was changed or deleted.", persona.name)
        });
        let addresses = Vec::from_iter(address.map(|it| it.socket().ip()));
        loop {
            let is_opened = rules.needs_approval(target);
            tokio::select! {
                () = sleep(RECHECK), if is_opened => {}
                changed = rules.member.policy.changed() => if changed.is_err() {
                    return "the session has ended.".to_owned();
                },
                () = lists.changed() => {}
                reason = &mut replaced => return reason,
            }
            // A gateway that restarts cuts nothing: its last answer stands.
            let _ = rules.look_up_opened(&self.lookup, target).await;
            let policy = rules.policy();
            let permit = policy.check(target, self.placement);
            let admitted = permit.and_then(|permit| permit.admit(&addresses, |_| false));
            let admitted = admitted.and_then(|sites| {
                let Some(persona) = persona else { return Ok(sites) };
                policy.check_persona(&persona.name)?;
                policy.admit_upstream(&persona.server, self.placement, &persona.resolved, |_| false)
            });
            if let Err(refusal) = admitted {
                return refusal.to_string();
            }
            if self.inspects && !is_judged() && policy.inspects(target) {
                return Denial::NoTunnel(target.clone()).to_string();
            }
            lists = self.blocklists.follow(&policy);
            if let Err(reason) = lists.check(&target.host, &addresses).await {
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

fn of_persona(name: &str) -> impl FnOnce(Denial) -> Denial {
    move |cause| Denial::Persona(name.to_owned(), Box::new(cause))
}
