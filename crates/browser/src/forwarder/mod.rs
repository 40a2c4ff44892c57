//! Chromium's proxy: SOCKS5 on loopback. It shows the session's token to the egress proxy, and
//! notes why a connection was refused, which Chromium itself cannot tell from a dead site.

mod connection;
mod leaving;
mod messages;
mod requests;
mod socks;
mod tls;
mod tunnel;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use cloche_guard::ConnectError;
use cloche_policy::{AllowedAddress, Policy, Route, Site, Target};
use cloche_protocol::Binding;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use self::connection::Connection;
use self::socks::{GRANTED, GREETED, REFUSED, read_greeting, read_target};
pub use self::tls::{Terminator, TerminatorKey};
pub use self::tunnel::ask_proxy;
use crate::chromium::NOWHERE;
use crate::guard::admit_socket;
use crate::state::Browser;

const MAX_CONNECTIONS: usize = 512;
const SETUP_DEADLINE: Duration = Duration::from_secs(28);

#[derive(Clone)]
pub struct Forwarder {
    pub proxy: SocketAddr,
    pub binding: watch::Receiver<Option<Arc<Binding>>>,
    pub browser: Arc<Browser>,
    pub for_websockets: bool,
    /// None for a browser that we have not started, and that does not trust its key.
    pub terminator: Option<Terminator>,
    /// Cancelled once Chromium has sent anything here.
    pub was_used: CancellationToken,
}

impl Forwarder {
    pub async fn serve(self, listener: TcpListener) {
        let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        while let Ok(slot) = slots.clone().acquire_owned().await {
            let Ok((stream, _)) = listener.accept().await else {
                sleep(Duration::from_millis(50)).await;
                continue;
            };
            let forwarder = self.clone();
            tokio::spawn(async move {
                let _ = forwarder.forward(stream).await;
                drop(slot);
            });
        }
    }

    /// Has Chromium ask for an address that leads nowhere, and says whether that came here. A
    /// company's `ProxySettings` policy overrides the command line, and with it the allowlist.
    pub async fn carries_traffic(&self) -> bool {
        let Some(tab) = self.browser.read(|state| state.tabs.active_tab().cloned()) else {
            return false;
        };
        let request = json!({
            "frameId": tab.id,
            "url": format!("https://{NOWHERE}/"),
            "options": { "disableCache": true, "includeCredentials": false },
        });
        let asked = self.browser.cdp.send_raw(&tab.session, "Network.loadNetworkResource", request);
        let _ = timeout(SETUP_DEADLINE, self.was_used.run_until_cancelled(asked)).await;
        self.was_used.is_cancelled()
    }

    async fn forward(self, mut chromium: TcpStream) -> io::Result<()> {
        chromium.set_nodelay(true)?;
        let target = timeout(SETUP_DEADLINE, async {
            read_greeting(&mut chromium).await?;
            chromium.write_all(&GREETED).await?;
            read_target(&mut chromium).await
        })
        .await??;
        self.was_used.cancel();
        let binding = self.binding.borrow().clone();
        let (Some(binding), Some(target)) =
            (binding, target.filter(|target| target.host.to_string() != NOWHERE))
        else {
            return chromium.write_all(&REFUSED).await;
        };
        if self.for_websockets && !self.admits_socket(&binding, &target, &chromium).await {
            return chromium.write_all(&REFUSED).await;
        }
        let direct = direct_address(&binding, &target);
        let opened = timeout(SETUP_DEADLINE, async {
            match direct {
                Some(address) => tunnel::open_direct(address, &binding.policy).await,
                None => {
                    tunnel::open(self.proxy, &target, &binding, self.terminator.is_some()).await
                }
            }
        });
        let site = match opened.await.unwrap_or_else(|_| {
            Err(ConnectError::Failed(format!("{target} did not answer in time.")))
        }) {
            Ok(opened) => opened,
            Err(why) => {
                self.browser.update(|state| state.note_connect_error(target, why));
                return chromium.write_all(&REFUSED).await;
            }
        };
        if site.is_private {
            self.browser
                .update(|state| state.guard.memory.flows.note_intranet(Site::of(&target.host)));
        }
        chromium.write_all(&GRANTED).await?;
        // The proxy closes its own tunnels when the hosts narrow. The rest is ours to close.
        let mut bindings = self.binding.clone();
        let narrowed = bindings.wait_for(|now| {
            now.as_ref().is_none_or(|now| {
                direct.is_some() && direct_address(now, &target).is_none()
                    || self.for_websockets
                        && may_refuse_socket(&binding.policy, &now.policy, &target)
            })
        });
        // A socket that a person opened was never approved for the agent.
        let is_persons = self.for_websockets
            && !binding.policy.opens_every_socket(&target)
            && self.browser.read(|state| state.control.is_taken());
        let handed_back = self.browser.until(|state| (!state.control.is_taken()).then_some(()));
        let connection = Connection {
            browser: &self.browser,
            target: &target,
            terminator: self.terminator.as_ref(),
            is_socket: self.for_websockets,
            reads_messages: self.for_websockets && binding.policy.judges_writes(),
        };
        tokio::select! {
            () = handed_back, if is_persons => Ok(()),
            relayed = Box::pin(connection.carry(chromium, site)) => relayed,
            _ = narrowed => Ok(()),
        }
    }

    async fn admits_socket(
        &self,
        binding: &Binding,
        target: &Target,
        chromium: &TcpStream,
    ) -> bool {
        if binding.policy.opens_every_socket(target) {
            return true;
        }
        // Chromium sends nothing more until it is answered, so anything here means that it gave up.
        let mut byte = [0];
        tokio::select! {
            admitted = admit_socket(&self.browser, target) => admitted,
            _ = timeout(2 * SETUP_DEADLINE, chromium.peek(&mut byte)) => false,
        }
    }
}

/// An open socket's path is not known here, so any change that could refuse it closes it.
fn may_refuse_socket(before: &Policy, now: &Policy, target: &Target) -> bool {
    fn rules(it: &Policy) -> impl PartialEq {
        let own = Vec::from_iter(it.egress.allow.iter().filter(|rule| !rule.is_opened));
        (it.actions.mode, own, &it.approvals.require)
    }
    !now.opens_every_socket(target) && rules(before) != rules(now)
        || now.judges_writes() && !before.judges_writes()
}

fn direct_address(binding: &Binding, target: &Target) -> Option<AllowedAddress> {
    match binding.policy.route(target, binding.placement) {
        Ok(Route::Direct { address, .. }) => Some(address),
        _ => None,
    }
}
