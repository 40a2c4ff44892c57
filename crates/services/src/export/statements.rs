//! From steps to a script. `script.py.in` and `script.ts.in` hold what surrounds the statements.

use cloche_protocol::Viewport;
use cloche_protocol::emulation::Emulation;
use cloche_protocol::recording::{Locator, RecordedAction, RecordedStep, Selector, Spot};

use super::inputs::Inputs;
use super::language::{Language, list, quote};

/// Ours that Playwright spells otherwise, and the rest for their letter case.
const KEY_NAMES: &str = "Ctrl=Control Return=Enter Option=Alt Esc=Escape Left=ArrowLeft Up=ArrowUp \
    Right=ArrowRight Down=ArrowDown Del=Delete Cmd=Meta Command=Meta Backspace Tab Enter Shift \
    Control ControlOrMeta Alt CapsLock Escape PageUp PageDown End Home ArrowLeft ArrowUp \
    ArrowRight ArrowDown Insert Delete Meta ContextMenu Space";

type Options = Vec<(&'static str, String)>;

#[derive(Default)]
struct Writer {
    language: Language,
    lines: Vec<String>,
    inputs: Inputs,
    /// For the browser's context.
    settings: Options,
    opens_closed_roots: bool,
    /// The id of the tab that `page` is. None: whichever is active at the next step.
    tab: Option<String>,
    /// How many browsers the session has had.
    browsers: usize,
    /// Where the statements of the last action begin.
    action_at: usize,
}

pub(super) fn script(language: Language, session: &str, steps: &[RecordedStep]) -> String {
    let mut writer = Writer { language, ..Writer::default() };
    steps.iter().for_each(|step| writer.step(step));
    let Writer { mut lines, inputs: Inputs(inputs), settings, opens_closed_roots, .. } = writer;
    if opens_closed_roots {
        lines.insert(0, language.statement(&language.call("open_closed_roots", &[], &[])));
    }
    let mut header =
        vec![format!("The Cloche session {}, as a Playwright script.", quote(session))];
    header.push("It reads these from the environment:".to_owned());
    header.extend(inputs.iter().map(|it| format!("  {}: {}", it.variable, it.meaning)));
    header.push(
        "  CHROMIUM_PATH, if set: the browser to use in place of Playwright's own".to_owned(),
    );
    let parts = [
        Vec::from_iter(header.iter().map(|line| language.comment(line))).join("\n"),
        list(inputs.iter().map(|input| quote(&input.variable))),
        lines.join(language.pick("\n    ", "\n  ")),
        language.call("new_context", &[], &settings),
    ];
    // By position, since the parts themselves may hold anything.
    let frame = language.pick(include_str!("script.py.in"), include_str!("script.ts.in"));
    let parts = parts.iter().map(String::as_str).chain([""]);
    frame.split("@@").zip(parts).flat_map(|(fixed, part)| [fixed, part]).collect()
}

fn size(Viewport { width, height }: Viewport) -> String {
    format!("{{\"width\": {width}, \"height\": {height}}}")
}

fn numbers(x: f64, y: f64) -> [String; 2] {
    [x.to_string(), y.to_string()]
}

fn playwright_key(key: &str) -> String {
    let spelt = |part: &str| {
        let mut names = KEY_NAMES.split(' ').map(|it| it.split_once('=').unwrap_or((it, it)));
        names.find(|(ours, _)| ours.eq_ignore_ascii_case(part)).map_or(part, |it| it.1).to_owned()
    };
    Vec::from_iter(key.split('+').map(spelt)).join("+")
}

impl Writer {
    /// `on` is an object, or empty for one of the script's own functions.
    fn call(&mut self, on: &str, name: &str, arguments: &[String], options: &[(&str, String)]) {
        let call = self.language.call(name, arguments, options);
        let dot = if on.is_empty() { "" } else { "." };
        self.lines.push(self.language.statement(&format!("{on}{dot}{call}")));
    }

    fn switch_to(&mut self, page: &str) {
        self.lines.push(format!("page = {}", self.language.statement(page)));
    }

    fn gap(&mut self, what: &str) {
        self.lines.push(self.language.comment(&format!("Not exported: {}", quote(what))));
    }

    fn step(&mut self, RecordedStep { tab: (tab, index), action, .. }: &RecordedStep) {
        match action {
            RecordedAction::Start { viewport, user_agent, locale, timezone, emulation } => {
                self.browsers += 1;
                self.tab = None;
                if self.browsers == 1 {
                    let named =
                        [("user_agent", user_agent), ("locale", locale), ("timezone_id", timezone)];
                    let named = named.map(|(name, value)| Some((name, quote(value.as_ref()?))));
                    self.settings.push(("viewport", size(*viewport)));
                    self.settings.extend(named.into_iter().flatten());
                    self.emulate(emulation);
                }
            }
            RecordedAction::Restore { url } => self.restore(url, *index),
            RecordedAction::Gap { what } => self.gap(what),
            RecordedAction::Unknown => self.gap("a step of a newer browser"),
            // Playwright needs the answer before the action that opens the dialog.
            RecordedAction::Answer { accept, text } => {
                let text = text.as_ref().map(|text| self.inputs.expression(text, "a prompt", None));
                let arguments =
                    Vec::from_iter([self.language.boolean(*accept)].into_iter().chain(text));
                self.call("", "answer_next_dialog", &arguments, &[]);
                self.lines[self.action_at..].rotate_right(1);
                self.action_at += 1;
            }
            _ => {
                if self.tab.replace(tab.clone()).is_some_and(|before| before != *tab) {
                    self.switch_to(&format!("tab({index})"));
                }
                self.action_at = self.lines.len();
                self.action(action);
                self.call("", "settle", &[], &[]);
            }
        }
    }

    fn emulate(&mut self, Emulation { device, color_scheme, geolocation }: &Emulation) {
        if device.is_some() {
            self.settings
                .extend(["is_mobile", "has_touch"].map(|it| (it, self.language.boolean(true))));
        }
        self.settings.extend(color_scheme.map(|it| ("color_scheme", quote(it.name()))));
        if let Some(at) = geolocation {
            self.settings.push(("geolocation", serde_json::json!(at).to_string()));
            self.settings.push(("permissions", list([quote("geolocation")])));
        }
    }

    fn restore(&mut self, addresses: &[String], active: usize) {
        if self.browsers > 1 {
            self.lines.push(
                self.language.comment("The session got a new browser, and loaded its tabs again."),
            );
        } else {
            let meaning = "the file of the saved login that the session began with".to_owned();
            let variable = self.inputs.once("STORAGE_STATE".to_owned(), meaning);
            self.settings.push(("storage_state", format!("env({variable})")));
        }
        for (index, url) in addresses.iter().enumerate() {
            match index {
                1.. if self.browsers <= 1 => self.action(&RecordedAction::NewTab),
                _ => self.switch_to(&format!("tab({index})")),
            }
            if url.starts_with("http") {
                self.action(&RecordedAction::Open { url: url.clone() });
            }
        }
        self.switch_to(&format!("tab({active})"));
        self.call("", "settle", &[], &[]);
    }

    fn action(&mut self, action: &RecordedAction) {
        let language = self.language;
        match action {
            RecordedAction::Open { url } => {
                let url = self.inputs.expression(url, "an address", Some("encode"));
                self.call("", "visit", &["page".to_owned(), url], &[]);
            }
            RecordedAction::Back => self.call("page", "go_back", &[], &[]),
            RecordedAction::Forward => self.call("page", "go_forward", &[], &[]),
            RecordedAction::Reload => self.call("page", "reload", &[], &[]),
            RecordedAction::NewTab => {
                self.switch_to(&format!("context.{}", language.call("new_page", &[], &[])));
                self.tab = None;
            }
            RecordedAction::CloseTab { index } => {
                self.call("", "close_tab", &[index.to_string()], &[]);
                self.tab = Some(String::new());
            }
            RecordedAction::Resize { viewport } => {
                self.call("page", "set_viewport_size", &[size(*viewport)], &[])
            }
            RecordedAction::Scroll { on, by } => self.scroll(on.as_ref(), *by),
            RecordedAction::Pause { seconds } => {
                self.call("page", "wait_for_timeout", &[(seconds * 1000.0).to_string()], &[]);
            }
            RecordedAction::AwaitText { text, shown } => self.wait("get_by_text", text, *shown),
            RecordedAction::AwaitSelector { selector, shown } => {
                self.wait("locator", selector, *shown)
            }
            RecordedAction::Click { on, button, double, triple, modifiers } => {
                let mut options = Options::new();
                options.extend((button != "left").then(|| ("button", quote(button))));
                options.extend(triple.then(|| ("click_count", "3".to_owned())));
                if !matches!(on, Spot::Point(..)) && !modifiers.is_empty() {
                    options.push(("modifiers", list(modifiers.iter().map(|it| quote(it)))));
                }
                let name = if *double { "dblclick" } else { "click" };
                self.point(on, name, name, &options);
            }
            RecordedAction::Hover { on } => self.point(on, "hover", "move", &[]),
            RecordedAction::Drag { from: Spot::Element(from), to: Spot::Element(to) } => {
                let (from, to) = (self.locator(from), self.locator(to));
                self.call(&from, "drag_to", &[to], &[]);
            }
            RecordedAction::Drag { from, to } => {
                self.point(from, "hover", "move", &[]);
                self.call("page.mouse", "down", &[], &[]);
                self.point(to, "hover", "move", &[]);
                self.call("page.mouse", "up", &[], &[]);
            }
            RecordedAction::MouseButton { button, down } => {
                self.call(
                    "page.mouse",
                    if *down { "down" } else { "up" },
                    &[],
                    &[("button", quote(button))],
                );
            }
            RecordedAction::HoldKey { key, down } => {
                let key = self.inputs.expression(&playwright_key(key), "a key press", None);
                self.call("page.keyboard", if *down { "down" } else { "up" }, &[key], &[]);
            }
            RecordedAction::Fill { on, text, append, by_key } => {
                let Selector { css, name, .. } = &on.element;
                let place = format!("the field {}", quote(css.as_ref().unwrap_or(name)));
                let (field, text) = (self.locator(on), self.inputs.expression(text, &place, None));
                match (append, by_key) {
                    (true, _) => self.call(&field, "press", &[quote("ControlOrMeta+End")], &[]),
                    (false, true) => self.call(&field, "clear", &[], &[]),
                    (false, false) => return self.call(&field, "fill", &[text], &[]),
                }
                self.call(&field, "press_sequentially", &[text], &[]);
            }
            RecordedAction::Press { on, key } => {
                let on = on.as_ref().map_or("page.keyboard".to_owned(), |on| self.locator(on));
                let key = self.inputs.expression(&playwright_key(key), "a key press", None);
                self.call(&on, "press", &[key], &[]);
            }
            RecordedAction::Check { on, checked } => {
                let on = self.locator(on);
                self.call(&on, "set_checked", &[language.boolean(*checked)], &[]);
            }
            RecordedAction::Choose { on, options, index } => {
                let on = self.locator(on);
                let all =
                    list(options.iter().map(|it| self.inputs.expression(it, "a choice", None)));
                match index {
                    Some(index) => {
                        self.call(&on, "select_option", &[], &[("index", index.to_string())])
                    }
                    None => self.call(&on, "select_option", &[all], &[]),
                }
            }
            RecordedAction::Upload { input, files } => {
                self.inputs
                    .once("UPLOADS_DIR".to_owned(), "the folder of the files to upload".to_owned());
                let files = [format!("uploads({})", list(files.iter().map(|name| quote(name))))];
                match input.as_ref().map(|input| self.locator(input)) {
                    Some(input) => self.call(&input, "set_input_files", &files, &[]),
                    None => self.call("", "choose_files", &files, &[]),
                }
            }
            RecordedAction::Evaluate { script } => {
                let run = format!("(it => typeof it === 'function' ? it() : it)({script}\n)");
                let run = self.inputs.expression(&run, "a script", None);
                self.call("page", "evaluate", &[run], &[]);
            }
            _ => {}
        }
    }

    fn point(&mut self, at: &Spot, on_element: &str, of_mouse: &str, options: &[(&str, String)]) {
        match at {
            Spot::Point(x, y) => self.call("page.mouse", of_mouse, &numbers(*x, *y), options),
            Spot::Element(on) => {
                let on = self.locator(on);
                self.call(&on, on_element, &[], options);
            }
            Spot::Within(on, x, y) => {
                let (on, position) =
                    (self.locator(on), [("position", format!("{{\"x\": {x}, \"y\": {y}}}"))]);
                self.call(&on, on_element, &[], &[options, &position].concat());
            }
        }
    }

    fn scroll(&mut self, on: Option<&Locator>, by: Option<(f64, f64)>) {
        match (on.map(|on| self.locator(on)), by) {
            (Some(on), None) => return self.call(&on, "scroll_into_view_if_needed", &[], &[]),
            (Some(on), Some(_)) => self.call(&on, "hover", &[], &[]),
            (None, _) => {}
        }
        match by {
            Some((x, y)) => self.call("page.mouse", "wheel", &numbers(x, y), &[]),
            None => self.call("page", "evaluate", &[quote("scrollBy(0, innerHeight)")], &[]),
        }
    }

    fn wait(&mut self, finder: &str, sought: &str, shown: bool) {
        let sought = self.inputs.expression(sought, "what was waited for", None);
        let find = self.language.call(finder, &[sought], &[]);
        let find = format!("{} frame.{find}", self.language.pick("lambda frame:", "(frame) =>"));
        self.call("", "wait_for", &["page".to_owned(), find, self.language.boolean(shown)], &[]);
    }

    fn locator(&mut self, Locator { frames, element }: &Locator) -> String {
        let mut parts = vec!["page".to_owned()];
        for frame in frames {
            parts.push(self.selector(frame));
            parts.push(self.language.pick("content_frame", "contentFrame()").to_owned());
        }
        parts.push(self.selector(element));
        parts.join(".")
    }

    fn selector(&mut self, selector: &Selector) -> String {
        let Selector { css, role, name, loose, nth, in_closed_root } = selector;
        self.opens_closed_roots |= in_closed_root;
        let found = match css {
            Some(css) => self.language.call("locator", &[quote(css)], &[]),
            None => {
                let mut options = vec![("name", quote(name))];
                options.extend((!loose).then(|| ("exact", self.language.boolean(true))));
                self.language.call("get_by_role", &[quote(role)], &options)
            }
        };
        nth.iter().fold(found, |found, nth| format!("{found}.nth({nth})"))
    }
}
