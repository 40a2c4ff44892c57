//! One granted connection of Chromium's: who ends its TLS, and how its bytes go on.

use std::io;
use std::sync::Arc;

use cloche_guard::ConnectError;
use cloche_policy::Target;
use cloche_protocol::tunnel::{Carriage, HttpVersion, Offer, read_line, write_line};
use cloche_relay::{Stream, Upgraded, relay};
use tokio::io::AsyncBufReadExt;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::leaving::pass_bytes;
use super::requests::Requests;
use super::tls::{self, Terminator};
use super::tunnel::Opened;
use super::{SETUP_DEADLINE, messages};
use crate::state::{Browser, Stage};

const TLS_HANDSHAKE: u8 = 0x16;

pub struct Connection<'a> {
    pub browser: &'a Arc<Browser>,
    pub target: &'a Target,
    pub terminator: Option<&'a Terminator>,
    pub is_socket: bool,
    pub reads_messages: bool,
}

impl Connection<'_> {
    pub async fn carry(&self, chromium: TcpStream, opened: Opened) -> io::Result<()> {
        let Opened { stream: mut site, awaits_offer, .. } = opened;
        let Self { browser, target, .. } = *self;
        if !awaits_offer && !self.reads_messages {
            return pass_bytes(browser, target, Box::new(chromium), Box::new(site)).await;
        }
        let mut first = [0];
        tokio::select! {
            count = chromium.peek(&mut first) => if count? == 0 { return Ok(()) },
            // The other end has given up on a connection that Chromium made ahead of need.
            _ = site.fill_buf() => return Ok(()),
        }
        let offer = Offer { tls: first == [TLS_HANDSHAKE], websocket: self.is_socket };
        let mut carriage = Carriage::Tunnel;
        if awaits_offer {
            write_line(&mut site, &offer).await?;
            carriage = timeout(2 * SETUP_DEADLINE, read_line(&mut site)).await??;
        }
        let (site, terminator) = (Box::new(site), self.terminator.filter(|_| offer.tls));
        let (site, version, is_inspected): (Stream, _, _) = match (carriage, terminator) {
            (Carriage::Failed(reason), _) => return self.refuse(chromium, offer, reason).await,
            (Carriage::Requests(version), _) => (site, version, true),
            (Carriage::Decrypted(version), _) => (site, version, false),
            (Carriage::Tunnel, Some(_)) if self.reads_messages => {
                match tls::connect(&target.host, site).await {
                    Ok(site) => (site, HttpVersion::Http1, false),
                    Err(cause) => return self.refuse(chromium, offer, format!("{cause}.")).await,
                }
            }
            (Carriage::Tunnel, None) if self.reads_messages && !offer.tls => {
                (site, HttpVersion::Http1, false)
            }
            (Carriage::Tunnel, _) => {
                if self.reads_messages {
                    browser.notice(format!(
                        "An encrypted WebSocket to {target} is open. In an attached Chrome its messages cannot be held."
                    ));
                }
                return pass_bytes(browser, target, Box::new(chromium), site).await;
            }
        };
        let chromium = match terminator {
            Some(terminator) => terminator.accept(chromium, version).await?,
            None => Box::new(chromium),
        };
        match is_inspected || self.reads_messages {
            true => self.pass_requests((chromium, site), version, offer, is_inspected).await,
            false => pass_bytes(browser, target, chromium, site).await,
        }
    }

    async fn pass_requests(
        &self,
        streams: (Stream, Stream),
        version: HttpVersion,
        Offer { tls, websocket }: Offer,
        is_inspected: bool,
    ) -> io::Result<()> {
        let Self { browser, target, reads_messages, .. } = *self;
        let scheme = match (websocket, tls) {
            (false, false) => "http",
            (false, true) => "https",
            (true, false) => "ws",
            (true, true) => "wss",
        };
        let requests = Arc::new(Requests {
            browser: browser.clone(),
            target: target.clone(),
            scheme,
            is_inspected,
            reads_messages,
        });
        let Some(Upgraded { uri, client, server }) =
            relay(streams, version, requests.clone()).await
        else {
            return Ok(());
        };
        if !reads_messages {
            return pass_bytes(browser, target, client, server).await;
        }
        let url = requests.url_of(uri.path_and_query().map(|it| it.as_str()));
        messages::relay(browser, url.ok_or(io::ErrorKind::InvalidData)?, client, server).await
    }

    async fn refuse(&self, chromium: TcpStream, offer: Offer, reason: String) -> io::Result<()> {
        let target = self.target;
        if self.is_socket {
            self.browser.notice(format!("A WebSocket to {target} did not open: {reason}"));
        }
        let error = ConnectError::Failed(reason);
        self.browser.update(|state| {
            state.network.add_connect_error(target.clone(), Stage::Handshake, error)
        });
        if offer.tls { Terminator::refuse(chromium).await } else { Ok(()) }
    }
}
