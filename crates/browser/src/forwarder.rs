//! Chromium's proxy: SOCKS5 on loopback. It shows the session's token to the egress proxy, and
//! notes why a connection was refused, which Chromium itself cannot tell from a dead site.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;
use cloche_guard::{ConnectError, Event as GuardEvent};
use cloche_policy::{Policy, Route, Target};
use cloche_protocol::Binding;
use cloche_protocol::tunnel::{MAX_HEAD_BYTES, REASON_HEADER};
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, copy};
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::cdp::BROWSER;
use crate::chromium::NOWHERE;
use crate::guard::admit_socket;
use crate::state::Browser;
use crate::text::clip;

const MAX_CONNECTIONS: usize = 512;
const SETUP_DEADLINE: Duration = Duration::from_secs(28);
const GRANTED: [u8; 10] = [5, 0, 0, 1, 0, 0, 0, 0, 0, 0];
const REFUSED: [u8; 10] = [5, 2, 0, 1, 0, 0, 0, 0, 0, 0];

#[derive(Clone)]
pub struct Forwarder {
    pub proxy: SocketAddr,
    pub binding: watch::Receiver<Option<Arc<Binding>>>,
    pub browser: Arc<Browser>,
    pub for_websockets: bool,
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

    async fn forward(mut self, mut chromium: TcpStream) -> io::Result<()> {
        chromium.set_nodelay(true)?;
        let target = timeout(SETUP_DEADLINE, async {
            read_greeting(&mut chromium).await?;
            chromium.write_all(&[5, 0]).await?;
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
                Some(address) => connect(address, &target.to_string()).await,
                None => tunnel(self.proxy, &target, &binding.egress_token).await,
            }
        });
        let mut site = match opened.await.unwrap_or_else(|_| {
            Err(ConnectError::Failed(format!("{target} did not answer in time.")))
        }) {
            Ok(site) => site,
            Err(why) => {
                self.browser.update(|state| state.note_connect_error(target, why));
                return chromium.write_all(&REFUSED).await;
            }
        };
        chromium.write_all(&GRANTED).await?;
        // The proxy closes its own tunnels when the hosts narrow. The rest is ours to close.
        let narrowed = self.binding.wait_for(|now| {
            now.as_ref().is_none_or(|now| {
                direct.is_some() && direct_address(now, &target).is_none()
                    || self.for_websockets
                        && may_refuse_socket(&binding.policy, &now.policy, &target)
            })
        });
        let ((from_chromium, mut to_chromium), (mut from_site, to_site)) =
            (chromium.split(), site.split());
        let down = async {
            copy(&mut from_site, &mut to_chromium).await?;
            to_chromium.shutdown().await
        };
        let up = copy_while_guarded(&self.browser, &target, from_chromium, to_site);
        // A socket that a person opened was never approved for the agent.
        let is_persons = self.for_websockets
            && !binding.policy.opens_every_socket(&target)
            && self.browser.read(|state| state.control.is_taken());
        let handed_back = self.browser.until(|state| (!state.control.is_taken()).then_some(()));
        tokio::select! {
            () = handed_back, if is_persons => Ok(()),
            copied = async { tokio::try_join!(up, down) } => copied.map(drop),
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

async fn tunnel(
    proxy: SocketAddr,
    target: &Target,
    token: &str,
) -> Result<TcpStream, ConnectError> {
    match ask_proxy(proxy, &target.to_string(), token).await? {
        (200, _, tunnel) => Ok(tunnel),
        (403, reason, _) => Err(ConnectError::Blocked(reason)),
        (_, reason, _) => Err(ConnectError::Failed(reason)),
    }
}

/// Sends a `CONNECT`. Gives the status, the reason and the connection.
pub async fn ask_proxy(
    proxy: SocketAddr,
    target: &str,
    token: &str,
) -> Result<(u16, String, TcpStream), ConnectError> {
    let mut proxy = connect(proxy, "the egress proxy").await?;
    let request = format!(
        "CONNECT {target} HTTP/1.1\r\nHost: {target}\r\nProxy-Authorization: Bearer {token}\r\n\r\n"
    );
    let exchange = async {
        proxy.write_all(request.as_bytes()).await?;
        read_answer(&mut proxy).await
    };
    let broke_off = |cause| ConnectError::Failed(format!("the egress proxy broke off: {cause}."));
    let (status, reason) = exchange.await.map_err(broke_off)?;
    Ok((status, reason, proxy))
}

/// An open socket's path is not known here, so any change that could refuse it closes it.
fn may_refuse_socket(before: &Policy, now: &Policy, target: &Target) -> bool {
    fn rules(it: &Policy) -> impl PartialEq {
        (it.actions.mode, &it.egress.allow, &it.approvals.require)
    }
    !now.opens_every_socket(target) && rules(before) != rules(now)
}

/// Chromium sends what it has paused when its debugger goes, as it does while shutting down. So
/// while a write is held, nothing is passed on until Chromium shows that we are still attached.
async fn copy_while_guarded(
    browser: &Browser,
    target: &Target,
    mut from: ReadHalf<'_>,
    mut to: WriteHalf<'_>,
) -> io::Result<()> {
    let mut chunk = vec![0; 32 * 1024];
    while let count @ 1.. = from.read(&mut chunk).await? {
        if browser.read(|state| state.guard.paused().next().is_some()) {
            let attached = timeout(SETUP_DEADLINE, browser.cdp.send(BROWSER, GetVersionParams {}));
            attached.await?.map_err(io::Error::other)?;
        }
        if browser.read(|state| state.guard.awaits_bytes_to(target)) {
            browser.update(|state| state.tell_guard(GuardEvent::BytesLeaving(target)));
        }
        to.write_all(&chunk[..count]).await?;
    }
    to.shutdown().await
}

fn direct_address(binding: &Binding, target: &Target) -> Option<SocketAddr> {
    match binding.policy.route(target, binding.placement) {
        Ok(Route::Direct { address, .. }) => Some(address.socket()),
        _ => None,
    }
}

async fn connect(address: SocketAddr, name: &str) -> Result<TcpStream, ConnectError> {
    let connected = TcpStream::connect(address)
        .await
        .and_then(|stream| stream.set_nodelay(true).map(|()| stream));
    connected.map_err(|cause| ConnectError::Failed(format!("{name} cannot be reached: {cause}.")))
}

async fn read_counted(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; from.read_u8().await?.into()];
    from.read_exact(&mut bytes).await?;
    Ok(bytes)
}

async fn read_greeting(from: &mut (impl AsyncRead + Unpin)) -> io::Result<()> {
    if from.read_u8().await? == 5 && read_counted(from).await?.contains(&0) {
        return Ok(());
    }
    Err(io::ErrorKind::InvalidData.into())
}

/// `None` for a host that no rule could name.
async fn read_target(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<Target>> {
    let host = match from.read_u32().await?.to_be_bytes() {
        [5, 1, 0, 1] => Ipv4Addr::from(from.read_u32().await?).to_string(),
        [5, 1, 0, 3] => String::from_utf8_lossy(&read_counted(from).await?).into_owned(),
        [5, 1, 0, 4] => Ipv6Addr::from(from.read_u128().await?).to_string(),
        _ => return Err(io::ErrorKind::InvalidData.into()),
    };
    let port = from.read_u16().await?;
    Ok(host.parse().ok().map(|host| Target { host, port }))
}

/// The status and the reason. The proxy sends nothing after its head until the client has spoken.
async fn read_answer(from: &mut (impl AsyncRead + Unpin)) -> io::Result<(u16, String)> {
    let mut head = Vec::with_capacity(512);
    while head.len() < MAX_HEAD_BYTES && from.read_buf(&mut head).await? > 0 {
        let mut headers = [httparse::EMPTY_HEADER; 16];
        let mut response = httparse::Response::new(&mut headers);
        if response.parse(&head).map_err(io::Error::other)?.is_complete() {
            let reason = response
                .headers
                .iter()
                .find(|header| header.name.eq_ignore_ascii_case(REASON_HEADER));
            let reason = reason.map_or("the egress proxy refused.".into(), |header| {
                String::from_utf8_lossy(header.value)
            });
            return Ok((response.code.unwrap_or_default(), clip(&reason, 1000)));
        }
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_host_name_can_add_to_the_request_for_the_proxy(name in "[a-zA-Z.:\r\n %0/@]{1,20}", port: u16) {
            let request = [&[5, 1, 0, 3, name.len() as u8], name.as_bytes(), &port.to_be_bytes()].concat();
            if let Some(target) = block_on(read_target(&mut request.as_slice())).unwrap() {
                prop_assert_eq!(target.port, port);
                prop_assert!(!target.to_string().contains(['\r', '\n', ' ', '/', '@']));
            }
        }
    }
}
