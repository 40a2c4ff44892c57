//! The live view: frames out, and a person's input in.
//!
//! Any number of links may watch. One person at a time has control, and while they do the agent's
//! commands are refused, their writes need no approval, and nothing that they type is logged.

mod assist;
mod chooser;
mod control;
mod desktop;
mod events;
mod input;
mod screencast;

use std::sync::Arc;
use std::time::Duration;

use cloche_protocol::Event;
use cloche_protocol::live::{Hello, Input, Shown};
pub use control::{Control, request_takeover};
use futures::{Sink, SinkExt, Stream, StreamExt};
use serde_json::{Value, json};
use tokio::time::{interval, timeout};
use tokio_tungstenite::tungstenite;
use tokio_tungstenite::tungstenite::Message;

use self::input::PersonInput;
use self::screencast::Screencast;
use crate::session::Session;
use crate::state::State;
use crate::text::{field, quote};

const SEND_DEADLINE: Duration = Duration::from_secs(30);
const TICK: Duration = Duration::from_secs(1);

pub trait Socket:
    Sink<Message> + Stream<Item = Result<Message, tungstenite::Error>> + Unpin
{
}
impl<T> Socket for T where
    T: Sink<Message> + Stream<Item = Result<Message, tungstenite::Error>> + Unpin
{
}

/// Ends at the first fault.
pub async fn serve(mut socket: impl Socket, hello: Value, session: Arc<Session>) -> Option<()> {
    let Hello { person, thumbnail, desktop } = serde_json::from_value(hello).ok()?;
    session.binding().ok()?;
    if desktop {
        return desktop::relay(socket, &person?, &session.browser).await;
    }
    let browser = &session.browser;
    let mut screencast = Screencast::attach(browser.cdp.clone(), thumbnail).await?;
    let mut controls = person.clone().map(|person| PersonInput::new(session.clone(), person));
    let mut events = browser.read(|state| state.notices.subscribe());
    let (mut shown, mut ticks) = (None, interval(TICK));
    loop {
        let news = browser.until(|state| {
            let now = (state.tabs.active.clone(), shown_to(state, person.as_deref()));
            Some(now).filter(|now| Some(now) != shown.as_ref())
        });
        let told = tokio::select! {
            biased;
            (tab, state) = news => {
                screencast.follow(&tab).await;
                let told = browser.reply_redactor().scrub(state.clone()).ok()?;
                shown = Some((tab, state));
                told
            }
            message = socket.next() => {
                let Message::Text(text) = message?.ok()? else { continue };
                let answer = match (&mut controls, serde_json::from_str::<Input>(&text)) {
                    (Some(controls), Ok(input)) => controls.apply(input).await,
                    (Some(_), Err(_)) => Err("That input cannot be read.".to_owned()),
                    (None, _) => Err("This view only watches.".to_owned()),
                };
                match answer {
                    Ok(None) => continue,
                    Ok(Some(told)) => told,
                    Err(text) => Shown::Notice { text },
                }
            }
            frame = screencast.next() => {
                timeout(SEND_DEADLINE, socket.send(Message::binary(frame?))).await.ok()?.ok()?;
                continue;
            }
            Ok(event) = events.recv() => {
                let in_control = browser.read(|state| state.control.is_with(person.as_deref()));
                match notice_of(&event).filter(|_| in_control) {
                    Some(text) => Shown::Notice { text },
                    None => continue,
                }
            }
            _ = ticks.tick() => {
                browser.read(|state| state.control.note_present(person.as_deref()));
                screencast.tick();
                let _ = timeout(TICK, browser.refresh_titles()).await;
                continue;
            }
        };
        let text = Message::text(json!(told).to_string());
        timeout(SEND_DEADLINE, socket.send(text)).await.ok()?.ok()?;
    }
}

/// What a browser's own window would tell the person.
fn notice_of(Event { kind, data }: &Event) -> Option<String> {
    if kind == "download" {
        let name = quote(field(data, "name"), 200);
        return Some(match data["note"].as_str() {
            Some(why) => format!("{name} was not saved. {why}"),
            None => format!("{name} is saved among the session's files."),
        });
    }
    let is_refusal = kind == "blocked" || data["fate"] == "refused";
    data["reason"].as_str().filter(|_| is_refusal).map(str::to_owned)
}

fn load_failure(State { tabs, network, control, .. }: &State) -> Option<String> {
    let url = tabs.main_frame()?.unreachable.as_ref()?;
    let known = network.cause_of(url, &control.load_error);
    Some(known.map_or_else(|| control.load_error.clone(), |it| it.reason().to_owned()))
}

fn shown_to(state @ State { tabs, modals, control, .. }: &State, person: Option<&str>) -> Shown {
    Shown::State {
        tabs: tabs.list(),
        viewport: tabs.viewport,
        takeover: control.takeover.clone(),
        in_control: control.is_with(person),
        dialog: modals.dialogs.front().map(|(_, dialog)| dialog.clone()),
        load_failure: load_failure(state),
        challenge: modals.challenge.as_ref().map(|challenge| challenge.origin.clone()),
        chooser: modals.chooser.as_ref().map(|chooser| chooser.multiple),
        has_desktop: control.desktop.is_some(),
    }
}
