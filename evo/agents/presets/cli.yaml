# Agents that are commands. evo's sandbox confines them, so their own questions and sandboxes are off.

claude:
  kind: cli
  # It refuses --dangerously-skip-permissions to root, so its tools are allowed by name.
  command: >-
    claude --print --output-format=stream-json --verbose --no-session-persistence --strict-mcp-config
    --permission-mode=acceptEdits --allowedTools=Bash,Read,Edit,Write,NotebookEdit,WebFetch,WebSearch
    --settings='{"disableAllHooks": true, "sandbox": {"enabled": false} }'
    --model={model} --max-budget-usd={turn_usd}
  output: claude
  keys: [ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, ANTHROPIC_BASE_URL, CLAUDE_CODE_OAUTH_TOKEN]
  login: [.claude/.credentials.json]
  env:
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
    DISABLE_AUTOUPDATER: "1"
    ENABLE_CLAUDEAI_MCP_SERVERS: "false"

codex:
  kind: cli
  command: codex exec --json --ephemeral --dangerously-bypass-approvals-and-sandbox --model={model}
  output: codex
  keys: [CODEX_API_KEY]
  login: [.codex/auth.json]
  files:
    # A login shell would reset the PATH, and lose the project's tools.
    .codex/config.toml: |
      allow_login_shell = false
      check_for_update_on_startup = false
      analytics.enabled = false
      [features]
      apps = false
      hooks = false
      plugins = false
      unbounded_connection_retries = false

gemini-cli:  # `gemini` is the bare model.
  kind: cli
  command: >-
    gemini --output-format=stream-json --approval-mode=yolo --skip-trust
    --extensions=none --allowed-mcp-server-names=none --model={model}
  output: gemini
  keys: [GEMINI_API_KEY, GOOGLE_CLOUD_PROJECT]
  login: [.gemini/oauth_creds.json]
  login_env: {GOOGLE_GENAI_USE_GCA: "true"}
  renew_login: true  # Google's refresh token stays valid when it is used.
  env: {GEMINI_SANDBOX: "false", NO_BROWSER: "true"}
  files:
    .gemini/settings.json: |
      {
        "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        "hooksConfig": {"enabled": false},
        "privacy": {"usageStatisticsEnabled": false}
      }

opencode:
  kind: cli
  # With no title it makes one more call, whose cost it does not report.
  command: opencode run --format=json --auto --pure --title=evo --model={model}
  output: opencode
  keys: ["{PROVIDER}_API_KEY"]
  login: [.local/share/opencode/auth.json]
  env:
    OPENCODE_DISABLE_AUTOUPDATE: "1"
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
    OPENCODE_DISABLE_PROJECT_CONFIG: "1"

mini:
  kind: cli
  command: mini --yolo --exit-immediately --output={output_file} --model={model} --cost-limit={turn_usd} --task={prompt}
  output: mini
  keys: ["{PROVIDER}_API_KEY", "{PROVIDER}_API_BASE", "{PROVIDER}_BASE_URL"]
  login: [.config/mini-swe-agent/.env]
  env:
    MSWEA_CONFIGURED: "true"
    MSWEA_SILENT_STARTUP: "1"
    MSWEA_COST_TRACKING: ignore_errors
    LITELLM_MODE: PRODUCTION
    LITELLM_LOCAL_MODEL_COST_MAP: "True"
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS: "True"
    LITELLM_LOCAL_BLOG_POSTS: "True"
    LITELLM_LOCAL_POLICY_TEMPLATES: "True"
    LITELLM_LOCAL_AUTOROUTER_PRESETS: "True"
