//! What must hold before any byte of Chromium's goes on to a site.

use std::io;

use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;
use cloche_guard::Event as GuardEvent;
use cloche_policy::Target;
use cloche_relay::Stream;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader, copy_buf, split};
use tokio::time::timeout;

use super::SETUP_DEADLINE;
use crate::cdp::BROWSER;
use crate::state::Browser;

const CHUNK_BYTES: usize = 32 * 1024;

/// Chromium sends what it has paused when its debugger goes, as it does while shutting down. So
/// while a write is held, nothing is passed on until Chromium shows that we are still attached.
pub async fn before_leaving(browser: &Browser, target: &Target) -> io::Result<()> {
    if browser.read(|state| state.guard.paused().next().is_some()) {
        let attached = timeout(SETUP_DEADLINE, browser.cdp.send(BROWSER, GetVersionParams {}));
        attached.await?.map_err(io::Error::other)?;
    }
    if browser.read(|state| state.guard.awaits_bytes_to(target)) {
        browser.update(|state| state.tell_guard(GuardEvent::BytesLeaving(target)));
    }
    Ok(())
}

pub async fn pass_bytes(
    browser: &Browser,
    target: &Target,
    chromium: Stream,
    site: Stream,
) -> io::Result<()> {
    let ((mut from_chromium, mut to_chromium), (from_site, mut to_site)) =
        (split(chromium), split(site));
    let up = async {
        let mut chunk = vec![0; CHUNK_BYTES];
        while let count @ 1.. = from_chromium.read(&mut chunk).await? {
            before_leaving(browser, target).await?;
            to_site.write_all(&chunk[..count]).await?;
            to_site.flush().await?;
        }
        to_site.shutdown().await
    };
    let down = async {
        copy_buf(&mut BufReader::with_capacity(CHUNK_BYTES, from_site), &mut to_chromium).await?;
        to_chromium.shutdown().await
    };
    tokio::try_join!(up, down).map(drop)
}
