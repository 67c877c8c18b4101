# The same tools as in cli.yaml, over ACP. All but Codex ask before they edit, so that `permissions` binds.

claude-acp:
  kind: acp
  command: claude-agent-acp
  keys: [ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, ANTHROPIC_BASE_URL, CLAUDE_CODE_OAUTH_TOKEN]
  login: [.claude/.credentials.json]
  env:
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
    DISABLE_AUTOUPDATER: "1"
    ENABLE_CLAUDEAI_MCP_SERVERS: "false"
  files:
    .claude/settings.json: |
      {"disableAllHooks": true}

codex-acp:
  kind: acp
  command: codex-acp
  keys: [CODEX_API_KEY]
  login: [.codex/auth.json]
  auth_method: api-key
  # Its other modes need a sandbox of its own, which cannot start inside evo's.
  asks: false
  permissions: trust_all
  env: {INITIAL_AGENT_MODE: agent-full-access, NO_BROWSER: "1"}
  files:
    .codex/config.toml: |
      allow_login_shell = false
      check_for_update_on_startup = false
      analytics.enabled = false
      [features]
      apps = false
      hooks = false
      plugins = false
      unbounded_connection_retries = false

gemini-acp:
  kind: acp
  command: gemini --acp --skip-trust --extensions=none --allowed-mcp-server-names=none
  keys: [GEMINI_API_KEY, GOOGLE_CLOUD_PROJECT]
  login: [.gemini/oauth_creds.json]
  login_env: {GOOGLE_GENAI_USE_GCA: "true"}
  renew_login: true
  auth_method: oauth-personal
  env: {GEMINI_SANDBOX: "false", NO_BROWSER: "true"}
  files:
    .gemini/settings.json: |
      {
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        "hooksConfig": {"enabled": false},
        "privacy": {"usageStatisticsEnabled": false}
      }

opencode-acp:
  kind: acp
  command: opencode acp --pure
  counts_tokens: false  # It counts its last call alone. Its cost covers them all.
  login: [.local/share/opencode/auth.json]
  env:
    OPENCODE_DISABLE_AUTOUPDATE: "1"
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
    OPENCODE_DISABLE_PROJECT_CONFIG: "1"
  files:
    # With no key it would fall back on its maker's free models, and send your code there.
    .config/opencode/opencode.json: |
      {
        "permission": {"edit": "ask", "bash": "ask", "webfetch": "ask"},
        "agent": {"title": {"disable": true} },
        "disabled_providers": ["opencode"]
      }
