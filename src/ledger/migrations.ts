/**
 * Applied in name order, each exactly once. A released migration is never edited: add another.
 *
 * Documents are `json`, not `jsonb`, and no statement looks inside them. That keeps them byte for byte, which replay
 * needs, and lets them hold a NUL or half an emoji, which `jsonb` rejects.
 */
export const MIGRATIONS: Readonly<Record<string, string>> = {
  "001-runs": `
    create table footnote.installation (id text primary key);
    insert into footnote.installation values (substr(md5(gen_random_uuid()::text), 1, 12));

    create table footnote.runs (
      id text primary key,
      number bigint generated always as identity unique,
      admission_key text not null unique,
      thread text not null,
      workspace text not null,
      asker text not null,
      source text,
      lane text not null,
      command json not null,
      state text not null check (state in ('waiting', 'running', 'ended')),
      status text,
      epoch integer not null default 0,
      lease_until timestamptz,
      last_seq integer not null default 0,
      spent_usd double precision not null default 0,
      reserved_usd double precision not null default 0,
      admitted_at timestamptz not null default now(),
      start_by timestamptz not null,
      ended_at timestamptz,
      content_dropped boolean not null default false,
      check ((state = 'ended') = (status is not null))
    );
    create unique index one_running_run_in_a_thread on footnote.runs (thread) where state = 'running';
    create index runs_by_thread on footnote.runs (thread, number);
    create index unfinished_runs on footnote.runs (asker) where state <> 'ended';
    create index runs_by_asker on footnote.runs (asker, admitted_at);
    create index runs_by_workspace on footnote.runs (workspace, admitted_at);
    create index runs_with_content on footnote.runs (ended_at) where not content_dropped;

    create table footnote.events (
      run_id text not null references footnote.runs on delete cascade,
      seq integer not null,
      at timestamptz not null,
      type text not null,
      facts json not null,
      content json,
      primary key (run_id, seq)
    );

    create table footnote.prefixes (
      hash text primary key,
      body json not null,
      used_at timestamptz not null default now()
    );

    create unlogged table footnote.statement_slots (
      source text not null,
      slot integer not null,
      holder text not null,
      held_until timestamptz not null,
      primary key (source, slot)
    );

    create table footnote.deliveries (
      run_id text primary key references footnote.runs on delete cascade,
      platform text not null,
      progress json not null default '{}',
      delivered_seq integer not null default -1,
      settled boolean not null default false,
      reopened boolean not null default false,
      problem text,
      epoch integer not null default 0,
      lease_until timestamptz,
      due_at timestamptz not null default now()
    );
    create index unsettled_deliveries on footnote.deliveries (run_id) where not settled;
  `,
  "002-console": `
    create sequence footnote.console_revisions;
    create table footnote.console_entries (
      room text not null,
      id text not null,
      number bigint generated always as identity,
      revision bigint not null default nextval('footnote.console_revisions'),
      thread text not null,
      title text,
      tag text,
      run_id text references footnote.runs on delete cascade,
      body json not null,
      at timestamptz not null default now(),
      primary key (room, id)
    );
    create index console_entries_by_thread on footnote.console_entries (room, thread, number);
    create index console_entries_by_run on footnote.console_entries (run_id);

    create table footnote.console_pictures (
      id text primary key,
      room text not null,
      png bytea not null,
      at timestamptz not null default now()
    );
  `,
  "003-files": `
    create table footnote.files (
      id text primary key,
      writer text not null unique,
      run_id text not null references footnote.runs on delete cascade,
      name text not null,
      bytes bigint,
      at timestamptz not null default now()
    );
    create index files_by_run on footnote.files (run_id);

    create table footnote.file_chunks (
      writer text not null references footnote.files (writer) on delete cascade,
      start bigint not null,
      data bytea not null,
      primary key (writer, start)
    );
  `,
  "004-auto-runs": `
    create table footnote.auto_runs (
      asker text not null,
      channel text not null,
      since timestamptz not null default now(),
      primary key (asker, channel)
    );
  `,
  "005-teams": `
    create table footnote.teams_memos (
      key text primary key,
      value text not null,
      at timestamptz not null default now()
    );
    create index teams_memos_by_age on footnote.teams_memos (at);
  `,
  "006-schedules": `
    create table footnote.tiles (
      id text primary key,
      number bigint generated always as identity,
      board text not null,
      fingerprint text not null,
      body json not null,
      unique (board, fingerprint)
    );

    create table footnote.schedules (
      id text primary key,
      number bigint generated always as identity,
      scope text not null,
      workspace text not null,
      owner text not null,
      body json not null,
      next_at timestamptz not null,
      asked_at timestamptz,
      paused text,
      failures integer not null default 0,
      memory json,
      open_run text references footnote.runs on delete set null
    );
    create index schedules_by_time on footnote.schedules (scope, next_at);
    create index schedules_by_owner on footnote.schedules (workspace, owner);
  `,
  "007-knowledge": `
    create table footnote.verified_answers (
      id text primary key,
      number bigint generated always as identity,
      source text not null,
      key text not null,
      run_id text not null references footnote.runs on delete cascade,
      asker text not null,
      body json not null,
      words tsvector not null,
      set_aside text,
      unique (source, key)
    );
    create index verified_answers_by_run on footnote.verified_answers (run_id);

    create table footnote.notes (
      id text primary key,
      source text not null,
      run_id text not null unique references footnote.runs on delete cascade,
      asker text not null,
      body json not null,
      proposed_at timestamptz not null,
      confirmed_at timestamptz
    );
  `,
  "008-votes": `
    create table footnote.votes (
      run_id text not null references footnote.runs on delete cascade,
      voter text not null,
      thumb text not null check (thumb in ('up', 'down')),
      comment json,
      at timestamptz not null,
      primary key (run_id, voter)
    );
  `,
  "009-user-groups": `
    create table footnote.user_groups (
      id text primary key,
      members text[] not null default '{}',
      read_at timestamptz,
      due_at timestamptz not null,
      changes integer not null default 0
    );
  `,
  "010-steps": `
    alter table footnote.runs
      add column parent text references footnote.runs on delete cascade,
      add column steps_seen integer,
      add column wake_by timestamptz;
    create index runs_by_parent on footnote.runs (parent) where parent is not null;
  `,
  "011-schedule-owners": `
    alter table footnote.schedules
      add owner_left boolean not null default false,
      add owner_checked_at timestamptz not null default now();
  `,
  "012-oversight": `
    alter table footnote.runs
      add withdrawn text check (withdrawn in ('retracted', 'erased')),
      add withdrawn_at timestamptz;
    alter table footnote.console_pictures add run_id text;
    alter table footnote.teams_memos add run_id text;
    create index console_pictures_by_run on footnote.console_pictures (run_id);
    create index teams_memos_by_run on footnote.teams_memos (run_id) where run_id is not null;

    -- A worker may have loaded a run before it was withdrawn. The lock waits out a withdrawal that is under way.
    create function footnote.unless_withdrawn() returns trigger language plpgsql as $$
    begin
      if (select withdrawn from footnote.runs where id = new.run_id for key share) = any(tg_argv) then
        return null;
      end if;
      return new;
    end $$;
    create trigger unless_withdrawn before insert on footnote.files
      for each row execute function footnote.unless_withdrawn('retracted', 'erased');
    create trigger unless_withdrawn before insert on footnote.console_pictures
      for each row execute function footnote.unless_withdrawn('retracted', 'erased');
    create trigger unless_withdrawn before insert on footnote.teams_memos
      for each row execute function footnote.unless_withdrawn('retracted', 'erased');
    create trigger unless_withdrawn before insert on footnote.verified_answers
      for each row execute function footnote.unless_withdrawn('retracted', 'erased');
    create trigger unless_withdrawn before insert on footnote.console_entries
      for each row execute function footnote.unless_withdrawn('erased');
    create trigger unless_withdrawn before insert on footnote.notes
      for each row execute function footnote.unless_withdrawn('erased');
    create trigger unless_withdrawn before insert on footnote.votes
      for each row execute function footnote.unless_withdrawn('erased');

    create table footnote.bulletins (
      key text primary key,
      platform text not null,
      run_id text references footnote.runs on delete cascade,
      body json not null,
      wanted integer not null default 1,
      sent integer not null default 0,
      attempted boolean not null default false,
      message_id text,
      faults integer not null default 0,
      problem text,
      epoch integer not null default 0,
      due_at timestamptz not null default now(),
      at timestamptz not null default now()
    );
    create index unsent_bulletins on footnote.bulletins (due_at) where sent < wanted;
    create index bulletins_by_run on footnote.bulletins (run_id);
  `,
  "015-undo": `
    alter table footnote.schedules add deleted_at timestamptz, add deleted_by text;
    alter table footnote.tiles add deleted_at timestamptz, add deleted_by text;
    alter table footnote.notes add deleted_at timestamptz, add deleted_by text;
    alter table footnote.verified_answers add deleted_at timestamptz, add deleted_by text;
  `,
  "016-consent": `
    alter table footnote.runs add prompt integer;
    create table footnote.decisions (
      run_id text not null references footnote.runs on delete cascade,
      prompt integer not null,
      decision text not null,
      hash text,
      body json not null,
      reversed boolean not null default false,
      claimed boolean not null default false,
      at timestamptz not null default now(),
      primary key (run_id, prompt)
    );
    create trigger unless_withdrawn before insert on footnote.decisions
      for each row execute function footnote.unless_withdrawn('erased');
  `,
  "017-signing-key": `
    alter table footnote.installation
      add signing_key text not null default gen_random_uuid()::text || gen_random_uuid()::text;
  `,
  "018-admission": `
    -- A statement sees the ledger as it was before any wait for a lock. Each one inside a function looks afresh.
    create function footnote.open_questions(who text) returns integer language plpgsql as $$
    begin
      perform pg_advisory_xact_lock(hashtextextended(who, 0));
      return (select count(*) from footnote.runs where asker = who and state <> 'ended' and parent is null);
    end $$;
  `,
  "019-notification-kind": `
    alter table footnote.bulletins add kind text;
  `,
};
