//! What a page has opened that waits for an answer: dialogs, a file chooser, a drag, a challenge.

use std::collections::VecDeque;

use chromiumoxide_cdp::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use cloche_protocol::{Advice, Dialog, Notice};
use serde_json::{Value, json};

use super::Notices;
use crate::cdp::{Cdp, Event};
use crate::secrets::{Challenge, ContentKind, Secrets};
use crate::text::{clip, field};

#[derive(Default)]
pub struct Modals {
    /// With their sessions. Tabs can share a renderer, so any dialog blocks them all.
    pub dialogs: VecDeque<(String, Dialog)>,
    /// Set while the agent leaves a page, which may open dialogs without end.
    pub dismisses_dialogs: bool,
    pub chooser: Option<Chooser>,
    /// What Chromium handed over when a page began a drag.
    pub drag: Option<Value>,
    /// HTTP authentication, for the person who has control.
    pub challenge: Option<Challenge>,
}

#[derive(Clone)]
pub struct Chooser {
    pub session: String,
    pub node: i64,
    pub multiple: bool,
}

impl Modals {
    pub(super) fn apply(
        &mut self,
        cdp: &Cdp,
        event: &Event,
        secrets: &Secrets,
        notices: &mut Notices,
    ) {
        let Event { session, method, params } = *event;
        match method {
            "Page.javascriptDialogOpening"
                if self.dismisses_dialogs && params["type"] != "beforeunload" =>
            {
                cdp.post(session, HandleJavaScriptDialogParams::new(false));
            }
            "Page.javascriptDialogOpening" => {
                let redactor = secrets.redactor(ContentKind::PageText);
                let message = redactor.clipped(field(params, "message"), 1000);
                let offered = redactor.clipped(field(params, "defaultPrompt"), 1000);
                let default_text = Some(offered).filter(|text| !text.is_empty());
                let dialog =
                    Dialog { kind: clip(field(params, "type"), 20), message, default_text };
                notices.announce("dialog", json!(dialog));
                self.dialogs.push_back((session.to_owned(), dialog));
            }
            "Page.javascriptDialogClosed" => self.dialogs.retain(|(own, _)| own != session),
            "Page.fileChooserOpened" => {
                let multiple = field(params, "mode") == "selectMultiple";
                let chooser = |node| Chooser { session: session.to_owned(), node, multiple };
                self.chooser = params["backendNodeId"].as_i64().map(chooser);
                notices.add(match self.chooser {
                    Some(_) => Notice::advising("A file chooser is open.", Advice::AnswerChooser),
                    None => "The page asked for a file through the File System Access API, which is not supported.".into(),
                });
            }
            "Input.dragIntercepted" => self.drag = Some(params["data"].clone()),
            _ => {}
        }
    }

    pub fn dismiss_dialogs(&mut self, cdp: &Cdp) {
        self.dismisses_dialogs = true;
        for (session, _) in self.dialogs.drain(..) {
            cdp.post(&session, HandleJavaScriptDialogParams::new(false));
        }
    }

    pub fn cancel_challenge(&mut self, cdp: &Cdp) {
        if let Some(challenge) = self.challenge.take() {
            challenge.answer(cdp, None);
        }
    }

    pub fn close_chooser(&mut self, notices: &mut Notices) {
        self.chooser = None;
        notices.withdraw(Advice::AnswerChooser);
    }

    pub(super) fn forget(&mut self, session: &str) {
        self.dialogs.retain(|(own, _)| own != session);
        self.chooser.take_if(|chooser| chooser.session == session);
    }
}
