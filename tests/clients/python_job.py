"""The main job, through the generated client. Arguments: GATEWAY_URL OPERATOR_TOKEN SITE_URL RUN"""

# The client exists only while the test runs.
# mypy: disable-error-code="import-not-found"

import sys

import httpx
from cloche_client import AuthenticatedClient, Client, models
from cloche_client.api.actions import post_sessions_id_actions_click as click
from cloche_client.api.actions import post_sessions_id_actions_type as type_text
from cloche_client.api.approvals import post_approvals_id_approve as approve
from cloche_client.api.approvals import post_approvals_id_execute as execute
from cloche_client.api.sessions import delete_sessions_id as close_session
from cloche_client.api.sessions import post_sessions as open_session
from cloche_client.api.tools import post_mcp_tools_call as call_tool

url, token, site, run = sys.argv[1:]
timeout = httpx.Timeout(120)
agent, operator = Client(url, timeout=timeout), AuthenticatedClient(url, token, timeout=timeout)

session = open_session.sync(client=agent, body=models.PostSessionsBody(start_url=f"{site}/login?run={run}"))
assert isinstance(session, models.SessionReply), session


def click_and_approve(selector: str, event: str) -> None:
    held = click.sync(session.id, client=agent, body=models.PostSessionsIdActionsClickBody(selector=selector))
    assert isinstance(held, models.Error) and held.error.code == "approval_required", held
    assert event not in httpx.get(f"{site}/outcomes?run={run}", timeout=timeout).json()["events"]
    approved = approve.sync(held.approval.id, client=operator)
    assert isinstance(approved, models.Approval), approved
    sent = execute.sync(held.approval.id, client=agent)
    assert isinstance(sent, models.Execution) and sent.approval.outcome.state == "sent", sent


for field, text in {"user": "ada", "password": "fixture-password-7391"}.items():
    body = models.PostSessionsIdActionsTypeBody(selector=f"[name={field}]", text=text)
    typed = type_text.sync(session.id, client=agent, body=body)
    assert isinstance(typed, models.ActedInSession), typed
click_and_approve("button", "login")
find = {"name": "browser_find", "arguments": {"session_id": session.id, "text": "Product 137"}}
found = call_tool.sync(client=agent, body=models.PostMcpToolsCallBody.from_dict(find))
assert isinstance(found, models.ToolResult) and "Add to cart" in found.content[0]["text"], found
click_and_approve("li:nth-child(137) button", "cart")
closed = close_session.sync_detailed(session.id, client=agent)
assert closed.status_code == 200, closed
