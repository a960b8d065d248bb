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
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  # Slack keeps guests out of an app that has this. `footnote manifest slack --no-agent` leaves it out.
  # It lists no prompts: Footnote suggests questions to each person, which Slack refuses where some are listed here.
  agent_view:
    agent_description: Ask a question of your data in plain words. Every figure is checked and footnoted.
oauth_config:
  scopes:
    bot:
      # Hear questions and answer them.
      - app_mentions:read
      - chat:write
      - files:write
      - im:history
      - im:write
      # Read the spreadsheets that are attached to a question.
      - files:read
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
      # Optional. Show that a question was heard, by a reaction.
      - reactions:write
      # Optional. The agent view: its suggested questions, its status and its stop button.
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
      # Say hello in a channel that Footnote is added to.
      - member_joined_channel
      # The app was opened, so its Home tab or its suggested questions are due.
      - app_home_opened
      # The stop button of the agent view was pressed.
      - agent_session_stopped
      # Hear a reply to Footnote's own question, and that a question was deleted.
      # Slack then sends every message where Footnote is a member, and it keeps no other.
      - message.channels
      - message.groups
      - message.mpim
  interactivity:
    is_enabled: true
    # request_url: https://footnote.example.com/slack/events
  org_deploy_enabled: false
  token_rotation_enabled: false
