//! Asking a model, whichever vendor has it and however that vendor is reached.
//!
//! ```text
//! Models::ask --retrying--> api (genai) ----------------> the vendor
//!                       \-> cli --> here, or bridge --> the vendor's program
//! ```

mod api;
mod cli;
mod provider;
mod relay;
mod retrying;
mod usage;
mod verdict;
mod vision;

use std::path::PathBuf;

pub use cli::bridge::Bridge;
use cloche_protocol::{Code, Failure};
pub use provider::{AuthMode, Provider};
pub(crate) use usage::Usage;

use self::api::Api;
use self::cli::Cli;

/// What the operator chose. Keys and addresses come from the vendors' usual variables.
#[derive(Default)]
pub struct ModelSettings {
    pub openai: VendorSettings,
    pub claude: VendorSettings,
    pub gemini: VendorSettings,
    /// The socket of a [`Bridge`], for the vendors in CLI mode.
    pub bridge: Option<PathBuf>,
    /// The default is the first whose API is set up.
    pub vision: Option<Provider>,
}

#[derive(Default)]
pub struct VendorSettings {
    pub mode: AuthMode,
    pub model: Option<String>,
}

pub struct Models {
    /// In the order of `Provider::ALL`.
    vendors: [Vendor; 3],
    vision: Option<Provider>,
}

struct Vendor {
    /// A CLI has a default of its own.
    model: Option<String>,
    way: Way,
}

enum Way {
    /// Or what is missing. That stops no gateway from starting, since few use every vendor.
    Api(Result<Api, String>),
    Cli(Cli),
}

impl Models {
    pub fn new(settings: ModelSettings) -> Result<Self, Failure> {
        let ModelSettings { openai, claude, gemini, bridge, vision } = settings;
        let vendor = |provider: Provider, VendorSettings { mode, model }| {
            let model = model.filter(|model: &String| !model.is_empty());
            model.iter().try_for_each(|model| provider.check_model(model))?;
            Ok::<_, Failure>(match mode {
                AuthMode::Api => Vendor {
                    model: model.or_else(|| Some(provider.default_model().to_owned())),
                    way: Way::Api(Api::new(provider, |name| std::env::var(name).ok())),
                },
                AuthMode::Cli => {
                    Vendor { model, way: Way::Cli(Cli { provider, bridge: bridge.clone() }) }
                }
            })
        };
        let vendors = [
            vendor(Provider::OpenAi, openai)?,
            vendor(Provider::Claude, claude)?,
            vendor(Provider::Gemini, gemini)?,
        ];
        Ok(Self { vendors, vision })
    }

    fn vendor(&self, provider: Provider) -> &Vendor {
        &self.vendors[provider as usize]
    }

    /// The model that a task gets. `None` leaves the choice to a CLI.
    pub(crate) fn model<'a>(
        &'a self,
        provider: Provider,
        asked: Option<&'a str>,
    ) -> Option<&'a str> {
        asked.or(self.vendor(provider).model.as_deref())
    }

    pub(crate) fn takes_pictures(&self, provider: Provider) -> bool {
        matches!(self.vendor(provider).way, Way::Api(Ok(_)))
    }

    /// Whether the provider is set up, as far as can be told without asking anyone.
    pub(crate) fn check(&self, provider: Provider) -> Result<(), Failure> {
        match &self.vendor(provider).way {
            Way::Api(api) => api.as_ref().map(drop).map_err(String::clone),
            Way::Cli(cli) => cli.check(),
        }
        .map_err(|missing| not_set_up(provider, &missing))
    }

    pub(crate) async fn describe(&self, provider: Provider) -> ProviderStatus {
        let Vendor { model, way } = self.vendor(provider);
        let (auth_mode, state, login_command) = match way {
            Way::Api(Ok(_)) => ("api", Ok("it has its settings. Only a run tries them."), None),
            Way::Api(Err(missing)) => ("api", Err(missing.clone()), None),
            Way::Cli(cli) => {
                let found = "its program is installed. Only a run shows whether it is signed in.";
                ("cli", cli.probe().await.map(|()| found), Some(cli.login_command()))
            }
        };
        ProviderStatus {
            provider,
            configured: state.is_ok(),
            model: model.clone(),
            auth_mode,
            detail: state.map_or_else(|missing| missing, str::to_owned),
            login_command,
        }
    }
}

cloche_services::outputs! {
    ProviderStatus {
        #[schemars(with = "String")]
        provider: Provider,
        configured: bool,
        model: Option<String>,
        /// `api` or `cli`.
        auth_mode: &'static str,
        detail: String,
        login_command: Option<&'static str>,
    }
}

fn not_set_up(provider: Provider, missing: &str) -> Failure {
    Failure::new(Code::Unavailable, format!("provider {provider} is not set up: {missing}"))
}
