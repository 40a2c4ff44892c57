//! Standard CDP on the link, for as long as the policy grants it.

use std::sync::Arc;
use std::time::Duration;

use cloche_protocol::link::{Connection, RawReport};
use cloche_protocol::{Code, Failure};
use futures::{SinkExt, StreamExt};
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{MissedTickBehavior, interval, timeout};
use tokio_tungstenite::tungstenite::Message;

use super::SEND_DEADLINE;
use crate::raw::{Client, Role};
use crate::session::Session;

const MAX_CLIENTS: usize = 4;
const BETWEEN_REPORTS: Duration = Duration::from_millis(250);

static PLACES: Semaphore = Semaphore::const_new(MAX_CLIENTS);

pub async fn serve(mut link: Connection, session: Arc<Session>) -> Option<()> {
    let last = match admit(&session).await {
        Ok((mut client, _place)) => {
            let ending = converse(&mut link, &mut client, &session).await.err();
            RawReport { ending, ..news(&mut client, &session) }
        }
        Err(refusal) => RawReport { ending: Some(refusal), ..RawReport::default() },
    };
    report(&mut link, &last).await.ok()?;
    let farewell = async {
        link.socket.close(None).await.ok()?;
        // Closing with input unread would reset the connection, and lose the report.
        while link.socket.next().await?.is_ok() {}
        Some(())
    };
    timeout(SEND_DEADLINE, farewell).await.ok()?
}

async fn admit(session: &Session) -> Result<(Client, SemaphorePermit<'static>), Failure> {
    let place = PLACES.try_acquire().map_err(|_| {
        let message = format!("a session takes {MAX_CLIENTS} raw clients at once. Disconnect one.");
        Failure::new(Code::LimitExceeded, message)
    })?;
    let _busy = session.busy();
    let attach = timeout(SEND_DEADLINE, Client::attach(session.browser.clone(), Role::Outsider));
    let silent = |_| Failure::new(Code::Timeout, "the browser does not answer. Try again.");
    let client = attach.await.map_err(silent)??;
    // Nothing that such a client reads is scrubbed.
    session.browser.update(|state| state.secrets.admit_script())?;
    Ok((client, place))
}

async fn converse(
    link: &mut Connection,
    client: &mut Client,
    session: &Session,
) -> Result<(), Failure> {
    report(link, &RawReport::default()).await?;
    let mut reports = interval(BETWEEN_REPORTS);
    reports.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            biased;
            _ = reports.tick() => {
                session.browser.read(|state| Role::Outsider.check(state))?;
                let news = news(client, session);
                if news != RawReport::default() {
                    report(link, &news).await?;
                }
            }
            message = client.next() => match message? {
                Some(text) => send(link, Message::text(text)).await?,
                None => return Ok(()),
            },
            message = link.socket.next() => match message {
                Some(Ok(Message::Text(text))) => {
                    // A call counts as use. A connection that is only open does not.
                    let _busy = session.busy();
                    client.call(&text)?;
                }
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                _ => return Ok(()),
            },
        }
    }
}

fn news(client: &mut Client, session: &Session) -> RawReport {
    // An action that is running tells of its own writes.
    let guarded = session.browser.update(|state| match state.guard.action {
        Some(_) => Vec::new(),
        None => state.guard.take_audit(false, std::time::Instant::now()),
    });
    RawReport { guarded, ..client.take_report() }
}

async fn report(link: &mut Connection, report: &RawReport) -> Result<(), Failure> {
    send(link, Message::binary(serde_json::to_vec(report).unwrap_or_default())).await
}

async fn send(link: &mut Connection, message: Message) -> Result<(), Failure> {
    let sent = timeout(SEND_DEADLINE, link.socket.send(message)).await;
    sent.ok().and_then(Result::ok).ok_or_else(|| {
        Failure::new(Code::LimitExceeded, format!("the client read nothing for {SEND_DEADLINE:?}."))
    })
}
