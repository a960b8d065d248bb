# Paste this at https://api.slack.com/apps ("Create New App", then "From a manifest"). See docs/slack.md.
display_information:
  name: Footnote
  description: Ask a question of your data. Every figure in the answer is checked and footnoted.
  background_color: "#1f2a44"
features:
  bot_user:
    display_name: Footnote
    always_online: true
  app_home:
    home_tab_enabled: false
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
oauth_config:
  scopes:
    bot:
      # Hear questions and answer them.
      - app_mentions:read
      - chat:write
      - files:write
      - im:history
      - im:write
      # Read the thread that a question was asked in, and find its own message again after a crash.
      - channels:history
      - groups:history
      - mpim:history
      # Tell whether another organisation can read a channel.
      - channels:read
      - groups:read
      - mpim:read
      # Tell members from guests, and match people to groups by e-mail address.
      - users:read
      - users:read.email
      # Let a group in the settings follow a user group.
      - usergroups:read
      # Optional: show at once that a question was heard.
      - reactions:write
      - assistant:write
settings:
  # For HTTP, set this to false and fill in both request_url lines.
  socket_mode_enabled: true
  event_subscriptions:
    # request_url: https://footnote.example.com/slack/events
    bot_events:
      - app_mention
      - message.im
      - subteam_members_changed
      - subteam_updated
      # Hear that a question was deleted. Slack then sends every message where Footnote is a member, and it keeps none.
      - message.channels
      - message.groups
      - message.mpim
  interactivity:
    is_enabled: true
    # request_url: https://footnote.example.com/slack/events
  org_deploy_enabled: false
  token_rotation_enabled: false
