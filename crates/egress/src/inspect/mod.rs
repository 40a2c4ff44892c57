//! A connection whose TLS the proxy makes, and whose requests it judges.
//!
//! ```text
//! Offer -> TLS to the site -> Carriage -> head -> start of the body -> verdict -> ticket -> site
//! ```

mod body;
mod head;
mod requests;
mod tickets;

use std::io::Cursor;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cloche_protocol::tunnel::{Carriage, HttpVersion, Offer, read_line, write_line};
use cloche_relay::{Stream, Upgraded, relay};
use tokio::io::{AsyncReadExt, BufReader, join, split};
use tokio::net::TcpStream;

use self::requests::Inspector;
use crate::admission::{Admission, Route, Rules};
use crate::tls::SiteTls;
use crate::tunnel;
use crate::verdict::{Denial, Subject};

pub(crate) struct Inspection<'a> {
    admission: &'a Admission,
    tls: &'a SiteTls,
    rules: &'a Rules,
    route: &'a Route,
    subject: &'a Subject,
    passes_bytes: AtomicBool,
}

/// The site's end of the connection, once it is ready.
enum Site {
    Requests(Stream, HttpVersion),
    Decrypted(Stream, HttpVersion),
    Tunnel(TcpStream),
}

impl<'a> Inspection<'a> {
    pub fn new(
        admission: &'a Admission,
        tls: &'a SiteTls,
        rules: &'a Rules,
        route: &'a Route,
        subject: &'a Subject,
    ) -> Self {
        Self { admission, tls, rules, route, subject, passes_bytes: AtomicBool::new(false) }
    }

    /// If not, a plain tunnel will do.
    pub fn is_wanted(&self) -> bool {
        let (policy, target) = (self.rules.policy(), &self.route.target);
        policy.inspects(target)
            || policy.client_certificate(target).is_some()
            || self.route.is_forwarded
            || self.tls.may_be_private(target)
    }

    pub fn is_judged(&self) -> bool {
        !self.passes_bytes.load(Ordering::Relaxed)
    }

    pub async fn carry(
        &self,
        client: Stream,
        site: TcpStream,
        early: Vec<u8>,
    ) -> Result<(), Denial> {
        let (from_client, to_client) = split(client);
        let mut client =
            join(BufReader::with_capacity(256, Cursor::new(early).chain(from_client)), to_client);
        let offer = match tunnel::first_words(read_line::<Offer>(&mut client), &site).await {
            Some(Ok(offer)) => offer,
            Some(Err(cause)) if cause.kind() == std::io::ErrorKind::InvalidData => {
                return Err(Denial::Mismatch("the connection began with no offer.".to_owned()));
            }
            _ => return Ok(()),
        };
        let http2 = self.rules.member.allowance.http2_connections.try_acquire().ok();
        let mut http2 = http2.filter(|_| offer.tls && !offer.websocket);
        let best = if http2.is_some() { HttpVersion::Http2 } else { HttpVersion::Http1 };
        let site = self.prepare(site, offer, best).await;
        let carriage = match &site {
            Ok(Site::Requests(_, version)) => Carriage::Requests(*version),
            Ok(Site::Decrypted(_, version)) => Carriage::Decrypted(*version),
            Ok(Site::Tunnel(_)) => Carriage::Tunnel,
            Err(denial) => Carriage::Failed(denial.to_string()),
        };
        http2.take_if(|_| carriage != Carriage::Requests(HttpVersion::Http2));
        if write_line(&mut client, &carriage).await.is_err() {
            return Ok(());
        }
        let (client, target) = (Box::new(client), &self.route.target);
        match site? {
            Site::Requests(site, version) => self.judge((client, site), version, offer).await,
            Site::Decrypted(site, _) => {
                self.stop_judging()?;
                tunnel::pass_bytes(client, site).await;
            }
            Site::Tunnel(site) => {
                self.stop_judging()?;
                tunnel::carry(client, site, target, Vec::new()).await?;
            }
        }
        Ok(())
    }

    /// The policy may have changed during the handshake.
    fn stop_judging(&self) -> Result<(), Denial> {
        self.passes_bytes.store(true, Ordering::Relaxed);
        match self.rules.policy().inspects(&self.route.target) {
            true => Err(Denial::NoTunnel(self.route.target.clone())),
            false => Ok(()),
        }
    }

    fn is_forwarded(&self, offer: Offer) -> bool {
        self.route.is_forwarded && !offer.tls && !offer.websocket
    }

    async fn prepare(
        &self,
        mut site: TcpStream,
        offer: Offer,
        best: HttpVersion,
    ) -> Result<Site, Denial> {
        let (policy, target) = (self.rules.policy(), &self.route.target);
        if let Some(company) = self.admission.forwarder_for(target)
            && self.route.is_forwarded != self.is_forwarded(offer)
        {
            company.tunnel(&mut site, target).await?;
        }
        let (is_judged, secret) = (policy.inspects(target), policy.client_certificate(target));
        if !offer.tls {
            return Ok(match is_judged || self.is_forwarded(offer) {
                true => Site::Requests(Box::new(site), HttpVersion::Http1),
                false => Site::Tunnel(site),
            });
        }
        if !is_judged && secret.is_none() {
            return Ok(match self.tls.may_be_private(target) {
                false => Site::Tunnel(site),
                true => match self.tls.connect_if_private(site, target, best).await {
                    Some((site, version)) => Site::Decrypted(site, version),
                    None => Site::Tunnel(self.admission.dial_again(self.route).await?),
                },
            });
        }
        let identity = match secret {
            Some(name) => Some(self.admission.lookup.client_certificate(&policy, name).await?),
            None => None,
        };
        let connected = self.tls.connect(site, target, best, identity).await;
        let (site, version) = connected.map_err(Denial::Unreachable)?;
        Ok(if is_judged { Site::Requests(site, version) } else { Site::Decrypted(site, version) })
    }

    async fn judge(&self, streams: (Stream, Stream), version: HttpVersion, offer: Offer) {
        let target = self.route.target.clone();
        let forwarder = self.admission.forwarder_for(&target).filter(|_| self.is_forwarded(offer));
        let inspector = Arc::new(Inspector {
            rules: self.rules.clone(),
            lookup: self.admission.lookup.clone(),
            subject: self.subject.clone(),
            is_tls: offer.tls,
            forwarder: forwarder.map(|company| company.upstream.clone()),
            target,
            socket: Default::default(),
        });
        if let Some(Upgraded { client, server, .. }) =
            relay(streams, version, inspector.clone()).await
        {
            tokio::select! {
                biased;
                reason = inspector.socket_refusal() => self.subject.record("revoked", reason),
                () = tunnel::pass_bytes(client, server) => {}
            }
        }
    }
}
