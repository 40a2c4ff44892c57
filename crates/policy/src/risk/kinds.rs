//! The kinds that the built-in signs give a write. They follow what it changes, and not all that it
//! mentions.

use std::collections::BTreeMap;

use super::signs::SIGNS;
use super::words::{Phrases, Words};
use super::{Evidence, Finding, segments};
use crate::content::{Field, Origin};
use crate::{Kind, Method};

pub(super) fn find(evidence: &Evidence) -> Vec<Finding> {
    let Evidence { method, url, source, content, .. } = *evidence;
    let mutations = content.operations.iter().filter(|it| !it.is_query());
    let operations = mutations.flat_map(|it| it.name.iter().chain(&it.fields));
    // An RPC field such as method=POST names no action.
    let actions = content.action_fields().map(|it| &it.value).filter(|it| *it != "POST");
    let actions = Vec::from_iter(actions.chain(operations).map(|it| Words::of(it)));
    let path = segments(url);
    let subject = path.iter().rposition(|it| !SIGNS.generic.holds(it)).unwrap_or_default();
    // A GET is here because it shows a sign of a change, whatever page it names.
    let is_read = Method::is_read(method);
    let is_harmless = match actions.is_empty() {
        _ if is_read => false,
        true => path.get(subject).is_some_and(|it| SIGNS.harmless.opens(it)),
        false => actions.iter().all(|it| SIGNS.harmless.opens(it)),
    };
    let control = Words::of(&source.control);
    let only_shows = SIGNS.harmless.opens(&control);
    let facts = [
        (content.has_card, Kind::Payment, "a card number in its body"),
        (method == "DELETE", Kind::Destructive, "its method"),
        (content.has_file, Kind::Upload, "a file in its body"),
        (source.has_file, Kind::Upload, "the page was given a file"),
        (
            source.has_message && !is_harmless && !only_shows,
            Kind::Post,
            "a written text in the form",
        ),
    ];
    let facts = facts.into_iter().filter(|(holds, ..)| *holds);
    let mut found =
        Vec::from_iter(facts.map(|(_, kind, sign)| Finding { kind, sign: sign.to_owned() }));
    let mut add = |kind, phrase: Option<&Words>, place: &str| {
        found.extend(
            phrase.map(|phrase| Finding { kind, sign: format!("\"{phrase}\" in {place}") }),
        );
    };
    let mut search = |lists: &BTreeMap<Kind, Phrases>, texts: &[Words], place: &str| {
        for (kind, phrases) in lists {
            add(*kind, texts.iter().find_map(|text| phrases.within(text)), place);
        }
    };
    if !only_shows {
        search(&SIGNS.actions, &[control], "the control");
    }
    if is_harmless {
        return found;
    }

    let is_changed = |field: &&Field| {
        !source.is_unknown
            && (is_read || field.origin != Origin::Query)
            && !["", "false"].contains(&field.value.as_str())
            && !source.unchanged.iter().any(|name| *name == field.name || name == field.key())
    };
    let (changed, form) = (
        Vec::from_iter(content.fields.iter().filter(is_changed)),
        Vec::from_iter(source.fields.iter().map(|it| Words::of(it))),
    );
    let place = if is_read { "its address" } else { "its body" };
    // The socket's address says nothing of one message.
    if method != Method::MESSAGE {
        search(&SIGNS.actions, &path[subject..], "its address");
        search(&SIGNS.areas, &path, "its address");
    }
    search(&SIGNS.actions, &actions, "its action");
    search(&SIGNS.fields, &Vec::from_iter(changed.iter().map(|it| Words::of(it.key()))), place);
    search(&SIGNS.fields, &form, "the form");
    let destructive = &SIGNS.actions[&Kind::Destructive];
    add(
        Kind::Destructive,
        actions.iter().find_map(|it| destructive.run_together(it)),
        "its action",
    );
    // Deep within a body, a role is more often that of a chat's message.
    let mut outer = changed.iter().filter(|it| it.depth() == 0).map(|it| Words::of(it.key()));
    add(Kind::AccountChange, outer.find_map(|it| SIGNS.privileges.within(&it)), place);
    add(Kind::AccountChange, form.iter().find_map(|it| SIGNS.privileges.within(it)), "the form");
    // To attach a label, or to ask about an upload, sends no file.
    let has_only_fields =
        content.body_names().next().is_some() && !content.has_file && !source.has_file;
    found.retain(|finding| finding.kind != Kind::Upload || !has_only_fields);
    found
}
