//! An approval in a person's words: one sentence, and the fields under the page's labels.

use cloche_policy::Kind;
use cloche_protocol::{ApproverCopy, FormControl, HeldRequest, clip};
use cloche_store::{Approval, HeldWrite};
use url::{Position, Url};

use super::fields::{Field, decode};
use crate::files::artifact_path;

const MAX_FIELDS: usize = 300;
const MAX_VALUE_BYTES: usize = 4000;
const MAX_NAME_BYTES: usize = 300;

crate::outputs! {
    #[derive(Default)]
    ShownField {
        /// As it is sent.
        name: String,
        /// Null for a box that is no longer ticked, and so is left out.
        value: Option<String>,
        /// The page's word for it. This and the next two are the page's, and may mislead.
        label: Option<String>,
        /// The text of the option that has this value.
        choice: Option<String>,
        /// What it showed before the agent changed it. Null if it is unchanged.
        was: Option<String>,
        /// Where the file that it carries can be fetched.
        file_url: Option<String>,
    }
    #[derive(Default)]
    ShownFields {
        /// Those that the agent changed come first.
        fields: Vec<ShownField>,
        /// Whether only `request` holds the rest of a value, or further fields.
        fields_cut: bool,
    }
}

pub(super) fn sentence(HeldWrite { kind, method, url, flows, rules, .. }: &HeldWrite) -> String {
    let site = Url::parse(url).map(|url| url[Position::BeforeHost..Position::AfterPort].to_owned());
    let site = site.unwrap_or_else(|_| "a site".to_owned());
    let list = |mut all: Vec<String>| {
        all.sort_unstable();
        all.dedup();
        all.join(", ")
    };
    let wish = match kind {
        Kind::Host => {
            format!("open {}", list(rules.iter().map(|it| it.host.to_string()).collect()))
        }
        Kind::Disclosure => format!(
            "take what it read on {} to {}",
            list(flows.iter().map(|it| it.from.to_string()).collect()),
            list(flows.iter().map(|it| it.to.to_string()).collect()),
        ),
        _ if method == HeldRequest::LOAD => {
            format!("let a page of {site} send what it needs to load")
        }
        Kind::Payment => format!("make a payment on {site}"),
        Kind::Destructive => format!("delete or undo something on {site}"),
        Kind::AccountChange => format!("change an account on {site}"),
        Kind::Upload => format!("upload a file to {site}"),
        Kind::Post => format!("post or send a message on {site}"),
        Kind::Write => format!("change something on {site}"),
    };
    format!("The agent wants to {wish}.")
}

/// By its name, or else by a value that only one changed control has, as in a script's JSON.
fn control_of<'a>(
    Field { name, value, .. }: &Field,
    all: &'a [FormControl],
) -> Option<&'a FormControl> {
    let key = name.rsplit('.').next().unwrap_or_default();
    let is_named =
        |it: &&FormControl| !it.name.is_empty() && [name.as_str(), key].contains(&&*it.name);
    let has_value = |it: &&FormControl| it.value.as_ref() == Some(value);
    let mut changed =
        all.iter().filter(has_value).filter(|it| it.was.is_some() && !value.is_empty());
    let by_value = changed.next().filter(|_| changed.next().is_none());
    let mut named = all.iter().filter(is_named);
    named.clone().find(has_value).or(named.next()).or(by_value)
}

impl ShownFields {
    pub(super) fn new(approval: &Approval, copy: &ApproverCopy) -> Self {
        let ApproverCopy { request, controls, files, .. } = copy;
        let link = |name: &String| artifact_path(&approval.session_id, name);
        let mut decoded = decode(request);
        let mut fields_cut = decoded.len() > MAX_FIELDS;
        decoded.truncate(MAX_FIELDS);
        let describe = |control: &FormControl| ShownField {
            name: control.name.clone(),
            label: Some(control.label.clone()).filter(|label| !label.is_empty()),
            was: control.was.clone(),
            ..ShownField::default()
        };
        let mut fields = Vec::new();
        for field @ Field { name, value, is_file } in &decoded {
            let control = control_of(field, controls);
            fields_cut |= value.len() > MAX_VALUE_BYTES || name.len() > MAX_NAME_BYTES;
            fields.push(ShownField {
                name: clip(name, MAX_NAME_BYTES),
                value: Some(clip(value, MAX_VALUE_BYTES)),
                choice: control
                    .filter(|it| it.value.as_ref() == Some(value))
                    .and_then(|it| it.choice.clone()),
                file_url: files.iter().find(|file| *is_file && *file == value).map(link),
                ..control.map(describe).unwrap_or_default()
            });
        }
        let is_sent = |it: &FormControl| {
            decoded
                .iter()
                .any(|field| control_of(field, controls).is_some_and(|own| std::ptr::eq(own, it)))
        };
        if fields.iter().any(|it| it.label.is_some()) {
            let unticked = controls.iter().filter(|it| it.value.is_none() && it.was.is_some());
            fields.extend(unticked.filter(|it| !is_sent(it)).map(describe));
        }
        // A script may send a file as the whole body, or under another name.
        if copy.is_partial && fields.iter().all(|it| it.file_url.is_none()) {
            fields.extend(files.iter().map(|file| ShownField {
                name: "file given to the page".to_owned(),
                value: Some(file.clone()),
                file_url: Some(link(file)),
                ..ShownField::default()
            }));
        }
        fields.sort_by_key(|it| (it.was.is_none() && it.file_url.is_none(), it.label.is_none()));
        Self { fields, fields_cut }
    }
}

impl ShownField {
    /// For a client that shows only text.
    pub(super) fn line(&self) -> String {
        let Self { name, value, label, choice, was, .. } = self;
        let title =
            label.as_ref().map_or_else(|| format!("{name:?}"), |it| format!("{it:?} ({name:?})"));
        let value = value.as_ref().map_or_else(|| "not ticked".to_owned(), |it| format!("{it:?}"));
        let choice = choice.as_ref().map(|it| format!(" ({it:?})")).unwrap_or_default();
        let was = was.as_ref().map(|it| format!(", changed from {it:?}")).unwrap_or_default();
        format!("{title}: {value}{choice}{was}")
    }
}
