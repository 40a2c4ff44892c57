//! What a policy lets its sessions do and use: input, grants, scripts, secrets, profiles and personas.

use crate::secrets::SecretRule;
use crate::text_form::quoted;
use crate::{ActionMode, Grant, NamePattern, Policy, Refusal, check_name};

const FILTERED_NAMES: [&str; 5] =
    ["XMLHttpRequest", "navigator.sendBeacon", "localStorage", "sessionStorage", "document.cookie"];
const FILTERED_CALLS: [&str; 5] = ["fetch(", "window.open(", "eval(", "Function(", "import("];

impl Policy {
    /// Whether the agent may click, type or otherwise change a page.
    pub fn check_input(&self) -> Result<(), Refusal> {
        match self.actions.mode {
            ActionMode::NoWrites | ActionMode::Confirm | ActionMode::Allow => Ok(()),
            ActionMode::ReadOnly => Err(Refusal::new(format!(
                "policy {:?} is ReadOnly, so it lets you look but not act. Navigate, scroll and \
                 read, or ask its owner to change actions.mode. NoWrites allows clicks and no write.",
                self.name
            ))),
        }
    }

    pub fn check_grant(&self, grant: Grant) -> Result<(), Refusal> {
        if self.actions.grants.contains(&grant) {
            return Ok(());
        }
        Err(Refusal::new(format!(
            "{grant:?} is not in actions.grants of policy {:?}. Ask its owner to add it (on a \
             laptop, --grant {}).",
            self.name,
            format!("{grant:?}").to_lowercase()
        )))
    }

    /// A second line of defence only: a determined script can spell these names another way.
    pub fn check_script(&self, script: &str) -> Result<(), Refusal> {
        match filtered_part(script).filter(|_| self.actions.filter_scripts) {
            None => Ok(()),
            Some(part) => Err(Refusal::new(format!(
                "policy {:?} refuses scripts that hold {part}. Use the page tools, or ask its \
                 owner to set actions.filterScripts: false.",
                self.name
            ))),
        }
    }

    pub fn secret(&self, name: &str) -> Result<&SecretRule, Refusal> {
        self.secrets.iter().find(|rule| rule.name == name).ok_or_else(|| {
            let known: Vec<_> = self.secrets.iter().map(|rule| &rule.name).collect();
            Refusal::new(format!(
                "{} is not in the secrets of policy {:?}, which has {known:?}. Ask its owner to \
                 add it.",
                quoted(name),
                self.name
            ))
        })
    }

    /// May its sessions load and save this profile?
    pub fn check_profile(&self, name: &str) -> Result<(), Refusal> {
        self.check_listed("profile", name, "authProfiles", &self.auth_profiles)
    }

    /// May its sessions connect through this persona?
    pub fn check_persona(&self, name: &str) -> Result<(), Refusal> {
        self.check_listed("persona", name, "proxyPersonas", &self.proxy_personas)
    }

    /// The policy as a browser is to hold it. With a persona, nothing may go round the proxy.
    pub fn for_browser(mut self, has_persona: bool) -> Self {
        if has_persona {
            self.egress.direct.clear();
        }
        self
    }

    fn check_listed(
        &self,
        what: &str,
        name: &str,
        field: &str,
        list: &[NamePattern],
    ) -> Result<(), Refusal> {
        check_name(name).map_err(|cause| Refusal::new(format!("{cause}.")))?;
        if list.iter().any(|pattern| pattern.matches(name)) {
            return Ok(());
        }
        Err(Refusal::new(format!(
            "{what} {name:?} is not in {field} of policy {:?}. Ask its owner to add it.",
            self.name
        )))
    }
}

fn filtered_part(script: &str) -> Option<&'static str> {
    // JavaScript also skips U+FEFF.
    let dense = script.replace(|c: char| c.is_whitespace() || c == '\u{feff}', "");
    let dense = dense.replace("?.(", "(").replace("?.", ".");
    let escapes = dense.split("\\u").skip(1).any(|rest| {
        rest.starts_with('{') || rest.bytes().take(4).filter(u8::is_ascii_hexdigit).count() == 4
    });
    let mut parts = FILTERED_NAMES.into_iter().chain(FILTERED_CALLS);
    parts.find(|part| dense.contains(part)).or(escapes.then_some("a \\u escape"))
}
