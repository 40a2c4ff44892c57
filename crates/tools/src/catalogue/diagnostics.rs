//! Tools that measure a page or read its scripts, under the Diagnostics grant.

use cloche_protocol::commands::{
    CollectGarbage, Coverage, CpuProfile, HeapDiff, HeapSnapshot, Lighthouse, ListScripts,
    PerformanceTrace, ReadScript, SearchScripts, WebVitals,
};

use crate::Tool;

pub(super) fn tools() -> Vec<Tool> {
    let tools = [
        Tool::page::<HeapSnapshot>(
            "browser_heap_snapshot",
            "Save the heap, and sum it up by class.",
        ),
        Tool::page::<HeapDiff>("browser_heap_diff", "What grew between two heap snapshots."),
        Tool::page::<CollectGarbage>(
            "browser_collect_garbage",
            "Collect garbage; give heap sizes.",
        ),
        Tool::page::<CpuProfile>("browser_cpu_profile", "Time functions: start, act, stop."),
        Tool::page::<PerformanceTrace>(
            "browser_performance_trace",
            "Trace tasks, layout and loading: start, act, stop.",
        ),
        Tool::page::<Coverage>(
            "browser_coverage",
            "Find unused JS and CSS: start, reload, act, stop.",
        ),
        Tool::page::<WebVitals>(
            "browser_web_vitals",
            "The page's LCP, CLS, INP, FCP and TTFB so far.",
        ),
        Tool::page::<ListScripts>("browser_list_scripts", "List the page's scripts."),
        Tool::page::<ReadScript>("browser_read_script", "Read a part of a script."),
        Tool::page::<SearchScripts>("browser_search_scripts", "Find text in the page's scripts."),
        Tool::page::<Lighthouse>(
            "browser_lighthouse",
            "Audit a page with Lighthouse, in a new tab: scores, findings and a report.",
        ),
    ];
    tools.map(Tool::full).into()
}
