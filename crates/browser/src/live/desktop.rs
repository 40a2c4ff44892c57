//! VNC to the virtual display, for as long as its viewer has control.

use futures::{SinkExt, StreamExt};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;

use super::{SEND_DEADLINE, Socket};
use crate::state::{Browser, State};

pub async fn relay(mut socket: impl Socket, person: &str, browser: &Browser) -> Option<()> {
    let has_control = |state: &State| state.control.is_with(Some(person));
    let path =
        browser.read(|state| state.control.desktop.clone().filter(|_| has_control(state)))?;
    let mut display = UnixStream::connect(path).await.ok()?;
    let mut chunk = vec![0; 64 * 1024];
    loop {
        tokio::select! {
            biased;
            () = browser.until(|state| (!has_control(state)).then_some(())) => return None,
            message = socket.next() => {
                let Message::Binary(bytes) = message?.ok()? else { continue };
                browser.read(|state| state.control.note_present(Some(person)));
                timeout(SEND_DEADLINE, display.write_all(&bytes)).await.ok()?.ok()?;
            }
            count = display.read(&mut chunk) => {
                let bytes = chunk[..count.ok().filter(|count| *count > 0)?].to_vec();
                timeout(SEND_DEADLINE, socket.send(Message::binary(bytes))).await.ok()?.ok()?;
            }
        }
    }
}
