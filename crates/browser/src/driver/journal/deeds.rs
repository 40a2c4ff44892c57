//! From a command to what a script does in its place, with all that is secret taken out.

use cloche_policy::redaction::HIDDEN;
use cloche_policy::secrets::placeholders;
use cloche_protocol::Viewport;
use cloche_protocol::acts::{Deed, Locator, Spot};
use cloche_protocol::commands::*;

use super::Journal;
use crate::driver::forms::FieldKind;

pub fn is_character(key: &str) -> bool {
    let last = key.rsplit_once('+').map_or(key, |(_, last)| last);
    let is_code = ["key", "digit", "numpad", "space"].map(|it| last.to_lowercase().starts_with(it));
    last.chars().count() <= 1 || is_code.contains(&true)
}

fn gap(what: &str) -> Vec<Deed> {
    vec![Deed::Gap { what: what.to_owned() }]
}

/// Keeps placeholders, and hides all between them.
fn withheld(text: &str) -> String {
    let (mut kept, mut end) = (String::new(), 0);
    for (range, _) in placeholders(text) {
        kept.extend([if range.start > end { HIDDEN } else { "" }, &text[range.clone()]]);
        end = range.end;
    }
    kept + if end < text.len() { HIDDEN } else { "" }
}

fn open(address: &str) -> Deed {
    let Some((scheme, rest)) = address.trim().split_once("://") else {
        let url = cloche_policy::web_url(address).map(String::from).unwrap_or_default();
        return if url.contains("://") { open(&url) } else { Deed::Open { url } };
    };
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let Some((login, _)) = authority.rsplit_once('@') else {
        return Deed::Open { url: format!("{scheme}://{rest}") };
    };
    let first = placeholders(login).into_iter().next().filter(|(range, _)| range.start == 0);
    let end = first.map(|(range, _)| range.end).or(login.find(':')).unwrap_or(login.len());
    let (user, password) = login.split_at(end);
    let (user, password) = (withheld(user), withheld(password.trim_start_matches(':')));
    Deed::Open { url: format!("{scheme}://{user}:{password}{}", &rest[login.len()..]) }
}

impl Journal {
    /// `tab` is the index of the tab that was active.
    pub(super) fn deeds_of(&self, command: &Command, is_done: bool, tab: usize) -> Vec<Deed> {
        let deeds = match command {
            Command::FillForm(form) => {
                form.fields.iter().take(self.filled).map(|field| self.field(field)).collect()
            }
            _ if is_done => self.whole(command, tab),
            _ => Some(Vec::new()),
        };
        deeds.unwrap_or_else(|| gap("a step whose element could not be described"))
    }

    fn whole(&self, command: &Command, tab: usize) -> Option<Vec<Deed>> {
        Some(vec![match command {
            Command::Navigate(it) => open(&it.url),
            Command::Back(_) => Deed::Back,
            Command::Forward(_) => Deed::Forward,
            Command::Reload(_) => Deed::Reload,
            Command::Tabs(Tabs { action: TabAction::New, url, .. }) => {
                return Some([Deed::NewTab].into_iter().chain(url.as_deref().map(open)).collect());
            }
            Command::Tabs(Tabs { action: TabAction::Close, index, .. }) => {
                Deed::CloseTab { index: index.unwrap_or(tab) }
            }
            &Command::Resize(Resize { width, height }) => {
                Deed::Resize { viewport: Viewport { width, height } }
            }
            Command::Scroll(Scroll { target, delta_x: x, delta_y: y }) => Deed::Scroll {
                on: self.optional(target)?,
                by: x.or(*y).map(|_| (x.unwrap_or_default(), y.unwrap_or_default())),
            },
            Command::WaitFor(wait) => return Some(waits(wait)),
            Command::Click(it) => Deed::Click {
                on: self.spot(&it.target, it.x.zip(it.y))?,
                button: format!("{:?}", it.button).to_lowercase(),
                double: it.double_click,
                modifiers: it.modifiers.iter().map(|modifier| format!("{modifier:?}")).collect(),
            },
            Command::Hover(it) => Deed::Hover { on: self.spot(&it.target, it.x.zip(it.y))? },
            Command::Drag(it) => {
                Deed::Drag { from: self.end(&it.start_target)?, to: self.end(&it.end_target)? }
            }
            Command::Type(it) => {
                let enter = it.submit.then(|| Deed::Press { on: None, key: "Enter".to_owned() });
                return Some([self.typing(it)?].into_iter().chain(enter).collect());
            }
            Command::PressKey(PressKey { key, target }) => Deed::Press {
                on: self.optional(target)?,
                key: if self.key_is_secret { HIDDEN.to_owned() } else { key.clone() },
            },
            Command::SelectOption(it) => Deed::Choose {
                on: self.locator(&it.target)?,
                options: it.values.clone(),
                index: it.index,
            },
            Command::Upload(upload) => return self.upload(upload),
            Command::HandleDialog(it) => {
                Deed::Answer { accept: it.accept, text: it.prompt_text.clone() }
            }
            Command::Evaluate(Evaluate { function, target: None }) => {
                Deed::Evaluate { script: function.clone() }
            }
            Command::Evaluate(_) => return Some(gap("a script that ran on an element")),
            Command::SetCookies(_) => return Some(gap("cookies that were set")),
            Command::SetStorage(_) => return Some(gap("a change to the page's storage")),
            _ => return Some(Vec::new()),
        }])
    }

    fn locator(&self, target: &str) -> Option<Locator> {
        self.places.get(target).map(|place| place.locator.clone())
    }

    fn optional(&self, target: &Option<String>) -> Option<Option<Locator>> {
        target.as_ref().map_or(Some(None), |target| self.locator(target).map(Some))
    }

    fn spot(&self, target: &Option<String>, point: Option<(f64, f64)>) -> Option<Spot> {
        let point = point.map(|(x, y)| Spot::Point(x, y));
        self.optional(target)?.map(Spot::Element).or(point)
    }

    /// Of a drag: a target, or `X,Y`.
    fn end(&self, end: &str) -> Option<Spot> {
        self.locator(end).map(Spot::Element).or_else(|| {
            let (x, y) = end.split_once(',')?;
            Some(Spot::Point(x.trim().parse().ok()?, y.trim().parse().ok()?))
        })
    }

    fn typing(&self, typed: &Type) -> Option<Deed> {
        let place = self.places.get(&typed.target)?;
        let is_secret = typed.sensitive || place.is_secret;
        let text = if is_secret { withheld(&typed.text) } else { typed.text.clone() };
        let (append, by_key) = (typed.append, typed.slowly);
        Some(Deed::Fill { on: place.locator.clone(), text, append, by_key })
    }

    fn field(&self, Field { target, value }: &Field) -> Option<Deed> {
        let on = self.locator(target)?;
        match self.places.get(target)?.kind {
            FieldKind::Select => {
                Some(Deed::Choose { on, options: vec![value.clone()], index: None })
            }
            FieldKind::Check => {
                let word = value.trim().to_lowercase();
                let checked = ["true", "on", "yes", "1", "checked"].contains(&word.as_str());
                Some(Deed::Check { on, checked })
            }
            _ => self.typing(&Type {
                target: target.clone(),
                text: value.clone(),
                ..Type::default()
            }),
        }
    }

    fn upload(&self, Upload { paths, target }: &Upload) -> Option<Vec<Deed>> {
        let upload = |input| Deed::Upload { input, files: paths.clone() };
        let Some(target) = target else { return Some(vec![upload(None)]) };
        let (on, kind) = (self.locator(target)?, &self.places.get(target)?.kind);
        if *kind == FieldKind::File {
            return Some(vec![upload(Some(on))]);
        }
        let (on, button) = (Spot::Element(on), "left".to_owned());
        Some(vec![Deed::Click { on, button, double: false, modifiers: Vec::new() }, upload(None)])
    }
}

fn waits(WaitFor { time, text, text_gone, selector, state, .. }: &WaitFor) -> Vec<Deed> {
    let of_text =
        |text: &Option<String>, shown| text.clone().map(|text| Deed::AwaitText { text, shown });
    // What is only attached may never show, and the next step waits for its own element anyway.
    let selector = selector.clone().filter(|_| *state != ElementState::Attached);
    let shown = *state == ElementState::Visible;
    let all = [
        time.map(|seconds| Deed::Pause { seconds }),
        of_text(text, true),
        of_text(text_gone, false),
        selector.map(|selector| Deed::AwaitSelector { selector, shown }),
    ];
    all.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_keeps_its_placeholders_and_no_other_part_of_a_login() {
        for (given, kept) in [
            ("https://ada:pw@a.test/x@y", "https://[hidden]:[hidden]@a.test/x@y"),
            ("https://token@a.test/", "https://[hidden]:@a.test/"),
            ("http://{{secret:u}}:{{secret:p}}@a.test", "http://{{secret:u}}:{{secret:p}}@a.test"),
            ("https://a.test/?to=a@b", "https://a.test/?to=a@b"),
        ] {
            assert_eq!(open(given), Deed::Open { url: kept.to_owned() });
        }
    }
}
