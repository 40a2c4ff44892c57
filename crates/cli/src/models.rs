//! The flags for models, and `cloche model-bridge`.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use cloche_agent::{AuthMode, Bridge, ModelSettings, Models, Provider, VendorSettings};
use cloche_process::say;
use tokio_util::sync::CancellationToken;

#[derive(clap::Args)]
pub struct ModelArgs {
    /// How to reach OpenAI: api (OPENAI_API_KEY, OPENAI_BASE_URL), or cli for codex
    #[arg(long, env = "CLOCHE_OPENAI_AUTH_MODE", value_name = "MODE", default_value = "api")]
    openai_auth_mode: AuthMode,
    /// The model for a run with the provider openai that names none
    #[arg(long, env = "CLOCHE_OPENAI_MODEL", value_name = "NAME")]
    openai_model: Option<String>,
    /// How to reach Claude: api (ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL), or cli for claude
    #[arg(long, env = "CLOCHE_CLAUDE_AUTH_MODE", value_name = "MODE", default_value = "api")]
    claude_auth_mode: AuthMode,
    /// The model for a run with the provider claude that names none
    #[arg(long, env = "CLOCHE_CLAUDE_MODEL", value_name = "NAME")]
    claude_model: Option<String>,
    /// How to reach Gemini: api (GEMINI_API_KEY, GEMINI_BASE_URL), or cli for gemini
    #[arg(long, env = "CLOCHE_GEMINI_AUTH_MODE", value_name = "MODE", default_value = "api")]
    gemini_auth_mode: AuthMode,
    /// The model for a run with the provider gemini that names none
    #[arg(long, env = "CLOCHE_GEMINI_MODEL", value_name = "NAME")]
    gemini_model: Option<String>,
    /// Who sees the pictures of browser_find_by_vision [default: the first whose API is set up]
    #[arg(long, env = "CLOCHE_VISION_PROVIDER", value_name = "PROVIDER")]
    vision_provider: Option<Provider>,
    /// The socket of `cloche model-bridge`, which then runs the CLIs in place of this process
    #[arg(long, env = "CLOCHE_MODEL_BRIDGE", value_name = "SOCKET")]
    model_bridge: Option<PathBuf>,
}

impl ModelArgs {
    pub fn models(self) -> anyhow::Result<Arc<Models>> {
        let settings = ModelSettings {
            openai: VendorSettings { mode: self.openai_auth_mode, model: self.openai_model },
            claude: VendorSettings { mode: self.claude_auth_mode, model: self.claude_model },
            gemini: VendorSettings { mode: self.gemini_auth_mode, model: self.gemini_model },
            bridge: self.model_bridge,
            vision: self.vision_provider,
        };
        Models::new(settings).map(Arc::new).map_err(|failure| anyhow!(failure.message))
    }
}

#[derive(clap::Args)]
pub struct BridgeArgs {
    /// Where to make the socket, which only you can use. Mount its folder in the container
    #[arg(long, env = "CLOCHE_MODEL_BRIDGE", value_name = "SOCKET")]
    socket: PathBuf,
}

pub async fn bridge(
    BridgeArgs { socket }: BridgeArgs,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    let bridge = Bridge::bind(&socket).await.with_context(|| {
        format!("cannot listen on {} (--socket takes a new name in a folder)", socket.display())
    })?;
    say(format_args!("The model bridge is listening on {}", socket.display()));
    bridge.serve(stop).await;
    Ok(())
}
