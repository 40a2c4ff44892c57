//! The `Cloche.*` commands that tools call.
//!
//! A command's parameters are also its tool's arguments, so the doc comment of a field is read by
//! a model in every conversation. Keep those few and short.

mod acting;
mod diagnostics;
mod files;
mod lighthouse;
mod navigation;
mod people;
mod seeing;
mod sites;
mod state;

pub use acting::*;
use cloche_policy::secrets::{Placeholder, placeholders};
use cloche_policy::{Grant, Policy};
pub use diagnostics::*;
pub use files::*;
pub use lighthouse::*;
pub use navigation::*;
pub use people::*;
pub use seeing::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use sites::*;
pub use state::*;

use crate::Failure;
use crate::live::Takeover;
use crate::outputs::*;
use crate::saved::Piece;
use crate::trace::Recorded;

/// What a command can do to a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// Changes what is shown, and gives the page no input beyond that.
    Moves,
    /// Gives the page input. Needs an action mode.
    Acts,
}

/// Ties a command's parameters to its name and its output.
pub trait Method: Serialize {
    const NAME: &'static str;
    type Output: Serialize + DeserializeOwned + Default + Send + 'static;
}

/// A command on a page, and what the policy must allow for it.
pub trait Parameters: Method + Into<Command> {
    const EFFECT: Effect;
    const GRANT: Option<Grant>;
}

/// Declares a command's parameters. Misspelt fields are errors, and unset ones are not sent.
macro_rules! parameters {
    ($($(#[$meta:meta])* $name:ident {
        $($(#[$required_meta:meta])* $required:ident: $required_type:ty,)*
        $(.. $($(#[$optional_meta:meta])* $optional:ident: $optional_type:ty,)*)?
    })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        pub struct $name {
            $($(#[$required_meta])* pub $required: $required_type,)*
            $($(
                $(#[$optional_meta])*
                #[serde(default, skip_serializing_if = "super::is_default")]
                pub $optional: $optional_type,
            )*)?
        }
    )*};
}

/// Declares a choice of words, whose default is the first.
macro_rules! choices {
    ($($name:ident $case:literal { $first:ident $(, $other:ident)* })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = $case)]
        pub enum $name {
            #[default]
            $first,
            $($other,)*
        }
    )*};
}

use {choices, parameters};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

macro_rules! commands {
    (
        steps { $($step_method:literal $step:ident -> $step_output:ty, $step_effect:ident $($step_grant:ident)?;)* }
        alone { $($alone:tt)* }
    ) => {
        commands! { $($step_method $step -> $step_output, $step_effect $($step_grant)?;)* $($alone)* }

        impl Command {
            fn is_step(&self) -> bool {
                matches!(self, $(Self::$step(_))|*)
            }
        }

        /// `Some(BODY)` for a command that can be a step, with its parameters in their own type.
        #[macro_export]
        macro_rules! if_step {
            ($command:expr, $params:ident => $body:expr) => {
                match $command {
                    $($crate::Command::$step($params) => Some($body),)*
                    _ => None,
                }
            };
        }
    };
    ($($method:literal $name:ident -> $output:ty, $effect:ident $($grant:ident)?;)*) => {
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(tag = "method", content = "params")]
        pub enum Command {
            $(#[serde(rename = $method)] $name($name),)*
        }

        impl Command {
            pub fn method(&self) -> &'static str {
                match self { $(Self::$name(_) => $method,)* }
            }

            pub fn params(&self) -> serde_json::Value {
                match self { $(Self::$name(params) => serde_json::json!(params),)* }
            }

            pub fn effect(&self) -> Effect {
                match self { $(Self::$name(_) => $name::EFFECT,)* }
            }

            pub fn grant(&self) -> Option<Grant> {
                match self { $(Self::$name(_) => $name::GRANT,)* }
            }
        }

        $(
            impl Method for $name {
                const NAME: &'static str = $method;
                type Output = $output;
            }

            impl Parameters for $name {
                const EFFECT: Effect = Effect::$effect;
                const GRANT: Option<Grant> = commands!(@grant $($grant)?);
            }

            impl From<$name> for Command {
                fn from(parameters: $name) -> Self {
                    Self::$name(parameters)
                }
            }
        )*
    };
    (@grant) => { None };
    (@grant $grant:ident) => { Some(Grant::$grant) };
}

macro_rules! control_commands {
    ($($method:literal $name:ident -> $output:ty;)*) => {
        /// What the gateway sends on its own behalf. No tool stands for one, and no batch holds one.
        #[derive(Serialize, Deserialize)]
        #[serde(tag = "method", content = "params")]
        pub enum ControlCommand {
            $(#[serde(rename = $method)] $name($name),)*
        }

        impl ControlCommand {
            const METHODS: &[&str] = &[$($method),*];
        }

        $(impl Method for $name {
            const NAME: &'static str = $method;
            type Output = $output;
        })*
    };
}

commands! {
    // Each has a `Handler` in the browser, and can be a step of a batch.
    steps {
        "Cloche.navigate" Navigate -> Empty, Moves;
        "Cloche.back" Back -> Empty, Moves;
        "Cloche.forward" Forward -> Empty, Moves;
        "Cloche.reload" Reload -> Empty, Moves;
        "Cloche.tabs" Tabs -> TabList, Moves;
        "Cloche.resize" Resize -> Empty, Moves;
        "Cloche.scroll" Scroll -> Empty, Moves;
        "Cloche.waitFor" WaitFor -> Empty, Reads;
        "Cloche.pageInfo" PageInfo -> Empty, Reads;
        "Cloche.snapshot" Snapshot -> Empty, Reads;
        "Cloche.find" Find -> MatchCount, Reads;
        "Cloche.read" Read -> TextPage, Reads;
        "Cloche.query" Query -> ElementList, Reads;
        "Cloche.screenshot" Screenshot -> Picture, Reads;
        "Cloche.printPdf" PrintPdf -> Empty, Reads;
        "Cloche.observe" Observe -> Observation, Reads;
        "Cloche.console" Console -> ConsoleLog, Reads;
        "Cloche.network" Network -> NetworkLog, Reads;
        "Cloche.click" Click -> Empty, Acts;
        "Cloche.hover" Hover -> Empty, Moves;
        "Cloche.type" Type -> Empty, Acts;
        "Cloche.fillForm" FillForm -> Empty, Acts;
        "Cloche.pressKey" PressKey -> Empty, Acts;
        "Cloche.holdKey" HoldKey -> Empty, Acts;
        "Cloche.mouseButton" MouseButton -> Empty, Acts;
        "Cloche.wheel" Wheel -> Empty, Moves;
        "Cloche.selectText" SelectText -> Empty, Acts;
        "Cloche.readSelection" ReadSelection -> Empty, Reads;
        "Cloche.selectOption" SelectOption -> Empty, Acts;
        "Cloche.drag" Drag -> Empty, Acts;
        "Cloche.handleDialog" HandleDialog -> Empty, Moves;
        "Cloche.evaluate" Evaluate -> Evaluation, Acts Evaluate;
        "Cloche.getCookies" GetCookies -> CookieList, Reads Storage;
        "Cloche.setCookies" SetCookies -> CookieCount, Acts Storage;
        "Cloche.getStorage" GetStorage -> StorageItems, Reads Storage;
        "Cloche.setStorage" SetStorage -> Empty, Acts Storage;
        "Cloche.heapSnapshot" HeapSnapshot -> Empty, Reads Diagnostics;
        "Cloche.heapDiff" HeapDiff -> Empty, Reads Diagnostics;
        "Cloche.collectGarbage" CollectGarbage -> Empty, Reads Diagnostics;
        "Cloche.cpuProfile" CpuProfile -> Empty, Reads Diagnostics;
        "Cloche.performanceTrace" PerformanceTrace -> Empty, Reads Diagnostics;
        "Cloche.coverage" Coverage -> Empty, Reads Diagnostics;
        "Cloche.webVitals" WebVitals -> Empty, Reads Diagnostics;
        "Cloche.listScripts" ListScripts -> Empty, Reads Diagnostics;
        "Cloche.readScript" ReadScript -> Empty, Reads Diagnostics;
        "Cloche.searchScripts" SearchScripts -> Empty, Reads Diagnostics;
        "Cloche.upload" Upload -> Empty, Acts Uploads;
        "Cloche.listDownloads" ListDownloads -> DownloadList, Reads;
        "Cloche.survey" Survey -> SiteItems, Reads;
    }
    alone {
        "Cloche.batch" Batch -> BatchProgress, Reads;
        "Cloche.writeFile" WriteFile -> Empty, Moves Uploads;
        "Cloche.perform" Perform -> Performed, Acts;
        "Cloche.requestAccess" RequestAccess -> Empty, Moves;
        "Cloche.requestTakeover" RequestTakeover -> Takeover, Moves;
        "Cloche.lighthouse" Lighthouse -> LighthouseSummary, Moves Diagnostics;
    }
}

control_commands! {
    "Cloche.decide" Decide -> Empty;
    "Cloche.readFile" ReadFile -> FilePiece;
    "Cloche.reserveFiles" ReserveFiles -> Empty;
    "Cloche.restoreFile" RestoreFile -> Empty;
    "Cloche.cancel" Cancel -> Empty;
    "Cloche.flush" Flush -> Empty;
    "Cloche.freeze" Freeze -> Empty;
    "Cloche.saveState" SaveState -> Piece;
    "Cloche.restore" Restore -> Restored;
    "Cloche.readTrace" ReadTrace -> Recorded;
    "Cloche.readRecording" ReadRecording -> Empty;
}

/// A command as a browser receives it.
#[derive(Serialize)]
#[serde(untagged)]
pub enum AnyCommand {
    Page(Box<Command>),
    Control(ControlCommand),
}

impl AnyCommand {
    pub fn on_page(&self) -> Option<&Command> {
        match self {
            Self::Page(command) => Some(command),
            Self::Control(_) => None,
        }
    }

    pub fn parse(method: &str, params: serde_json::Value) -> serde_json::Result<Self> {
        let mut message = serde_json::json!({ "method": method });
        message["params"] = params;
        match ControlCommand::METHODS.contains(&method) {
            true => serde_json::from_value(message).map(Self::Control),
            false => serde_json::from_value(message).map(Self::Page),
        }
    }
}

impl Command {
    /// Whether the policy lets this command run. A batch passes only if every step does.
    pub fn check(&self, policy: &Policy) -> Result<(), Failure> {
        if let Some(grant) = self.grant() {
            policy.check_grant(grant)?;
        }
        if self.effect() == Effect::Acts {
            policy.check_input()?;
        }
        match self {
            Self::Evaluate(evaluate) => Ok(policy.check_script(&evaluate.function)?),
            Self::Batch(batch) => batch.check(policy),
            _ => Ok(()),
        }
    }

    /// The session's files that this command reads.
    pub fn file_names(&self) -> Vec<&String> {
        match self {
            Self::Upload(upload) => upload.paths.iter().collect(),
            Self::Read(read) => read.file.iter().collect(),
            Self::Batch(batch) => batch.steps.iter().flat_map(Self::file_names).collect(),
            _ => Vec::new(),
        }
    }

    /// The secrets that this command asks for: in typed text, or as an address's user and password.
    pub fn placeholders(&self) -> Vec<Placeholder> {
        let within = |text: &str| placeholders(text).into_iter().map(|(_, found)| found).collect();
        match self {
            Self::Type(Type { text, .. }) | Self::Navigate(Navigate { url: text }) => within(text),
            Self::FillForm(form) => form.fields.iter().flat_map(|it| within(&it.value)).collect(),
            Self::Perform(recipe) => recipe.values.values().flat_map(|it| within(it)).collect(),
            Self::Batch(batch) => batch.steps.iter().flat_map(Self::placeholders).collect(),
            _ => Vec::new(),
        }
    }
}

/// Runs its steps in order, and stops at the first that fails. The response holds the answers of the
/// reading steps, and what the acting steps changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Batch {
    pub steps: Vec<Command>,
}

impl Batch {
    pub const MAX_STEPS: usize = 50;

    fn check(&self, policy: &Policy) -> Result<(), Failure> {
        if !(1..=Self::MAX_STEPS).contains(&self.steps.len()) {
            let (count, most) = (self.steps.len(), Self::MAX_STEPS);
            return Err(Failure::invalid(format!("steps has {count} items. Give 1 to {most}.")));
        }
        self.steps.iter().try_for_each(|step| match step {
            Command::Batch(_) => Err(Failure::invalid("a batch cannot hold another batch.")),
            _ if !step.is_step() => Err(Failure::invalid("a batch holds only page tools.")),
            _ => step.check(policy),
        })
    }
}
