//! Setting up tabs, cross-site frames and workers. Each starts paused, and runs once that is done.

use chromiumoxide_cdp::cdp::browser_protocol::{
    emulation, input, inspector, log, network, page, target,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime;
use cloche_protocol::Viewport;
use cloche_protocol::saved::Setup;

use super::Browser;
use crate::cdp::{BROWSER, Cdp, CdpError};
use crate::scripts;
use crate::text::field;

/// Our kind for a target of Chromium's type `page` that is not being prerendered.
pub(super) const TAB: &str = "page in a tab";

impl Browser {
    /// Attaches to the first tab, and to all that follow. Gives Chromium's name and version.
    pub async fn attach(&self) -> Result<String, CdpError> {
        use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;
        let version = self.cdp.send(BROWSER, GetVersionParams {}).await?;
        self.cdp.send(BROWSER, self.read(|state| state.downloads.behavior())).await?;
        self.cdp.send_raw(BROWSER, "Fetch.enable", crate::guard::interception()).await?;
        self.cdp.send(BROWSER, target::SetDiscoverTargetsParams::new(true)).await?;
        self.cdp.send(BROWSER, auto_attach()).await?;
        self.until(|state| state.tabs.main_frame()?.document.clone()).await;
        Ok(field(&version, "product").to_owned())
    }

    /// Headless Chromium does not announce a new title. Commands read it from the page.
    pub async fn refresh_titles(&self) {
        if let Ok(targets) = self.cdp.send(BROWSER, target::GetTargetsParams::default()).await {
            let infos = targets["targetInfos"].as_array().into_iter().flatten();
            self.update(|state| infos.for_each(|info| state.tabs.note_title(info, &state.secrets)));
        }
    }
}

fn auto_attach() -> target::SetAutoAttachParams {
    target::SetAutoAttachParams {
        flatten: Some(true),
        ..target::SetAutoAttachParams::new(true, true)
    }
}

pub fn viewport_override(
    Viewport { width, height }: Viewport,
    setup: Option<&Setup>,
) -> emulation::SetDeviceMetricsOverrideParams {
    let is_mobile = setup.is_some_and(|setup| setup.emulation.device.is_some());
    emulation::SetDeviceMetricsOverrideParams::new(width, height, 1.0, is_mobile)
}

/// For a target that has just attached, and waits to be told to run.
pub(super) fn set_up(
    cdp: &Cdp,
    session: &str,
    kind: &str,
    viewport: Viewport,
    setup: Option<&Setup>,
) {
    if kind == TAB {
        cdp.post(session, viewport_override(viewport, setup));
        // A tab in the background keeps drawing, and keeps its focus.
        cdp.post(session, emulation::SetFocusEmulationEnabledParams::new(true));
        cdp.post(session, input::SetInterceptDragsParams::new(true));
    }
    let has_documents = kind == TAB || kind == "iframe";
    if has_documents {
        set_up_documents(cdp, session);
    }
    if has_documents || kind.ends_with("worker") {
        cdp.post(session, runtime::EnableParams {});
        let buffers = network::EnableParams {
            max_total_buffer_size: Some(20 << 20),
            max_resource_buffer_size: Some(2 << 20),
            max_post_data_size: Some(64 << 10),
            ..Default::default()
        };
        cdp.post(session, buffers);
        if let Some(setup) = setup {
            crate::emulation::set_up(cdp, setup, session, kind);
        }
        cdp.post(session, auto_attach());
    }
    cdp.post(session, runtime::RunIfWaitingForDebuggerParams {});
}

fn set_up_documents(cdp: &Cdp, session: &str) {
    cdp.post(session, inspector::EnableParams {});
    cdp.post(session, page::EnableParams::default());
    cdp.post(session, log::EnableParams {});
    cdp.post(session, page::SetInterceptFileChooserDialogParams::new(true));
    // The isolated world goes first: it must be listening when the hooks greet it.
    for (source, world) in [(&*scripts::ISOLATED, Some(scripts::WORLD)), (&*scripts::HOOKS, None)] {
        cdp.post(
            session,
            page::AddScriptToEvaluateOnNewDocumentParams {
                world_name: world.map(str::to_owned),
                run_immediately: Some(true),
                ..page::AddScriptToEvaluateOnNewDocumentParams::new(source)
            },
        );
    }
}
