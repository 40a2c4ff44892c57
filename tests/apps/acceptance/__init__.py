"""Cloche's default mode, tried on real applications. Start it with tests/apps/run.

application's tasks -> Visit -> Agent --MCP--> cloche serve --> the application
                         \\---> Approver --REST-----^              ^
                          \\--------------- reads its data --------/
"""
