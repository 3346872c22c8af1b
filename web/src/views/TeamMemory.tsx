import { useState } from "react";
import { ActivityStream } from "@/components/ActivityStream";
import { Cards } from "@/components/cards/Cards";
import { Frame, Notice } from "@/components/Frame";
import { GraphPanel } from "@/components/GraphPanel";
import { HowToJoin } from "@/components/HowToJoin";
import { InviteDialog } from "@/components/InviteDialog";
import { Lessons } from "@/components/Lessons";
import { LookAlike } from "@/components/LookAlike";
import { LoopRail } from "@/components/LoopRail";
import { MetricsRail } from "@/components/MetricsRail";
import { Paused } from "@/components/Paused";
import { ReplayControls } from "@/components/ReplayControls";
import { Report } from "@/components/report/Report";
import { SelectedNode } from "@/components/SelectedNode";
import { ShareDialog, SharingSign } from "@/components/ShareScreen";
import { SignedInAs } from "@/components/SignedInAs";
import { SoundToggle } from "@/components/SoundToggle";
import { StoryStrip } from "@/components/StoryStrip";
import { SyncPulls } from "@/components/SyncPulls";
import { Updates } from "@/components/Updates";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { WorkingNow } from "@/components/WorkingNow";
import type { Mode, Snapshot } from "@/lib/contract";
import type { Session } from "@/lib/gateway";
import { useRoomStatus } from "@/lib/room";
import { clock } from "@/lib/time";
import { type Connection, useLive } from "@/lib/useLive";
import { LongLists, useLongLists } from "@/lib/useLongLists";
import { useReplay } from "@/lib/useReplay";
import { useShare } from "@/lib/useShare";
import { useWide } from "@/lib/useWide";
import { SignedOut } from "@/views/SignedOut";

export function TeamMemory({ session }: { session: Session }) {
  const { snapshot, connection } = useLive(session);
  if (connection === "signed-out") return <SignedOut reason={`Your sign-in to ${session.pod} was revoked.`} />;
  return <SignedIn session={session} snapshot={snapshot} connection={connection} />;
}

/** Sharing and sound live here, so that they end with the sign-in. */
function SignedIn({ session, snapshot, connection }: ReturnType<typeof useLive> & { session: Session }) {
  const room = useRoomStatus(session, connection === "live");
  const share = useShare(session);
  const [isReport, setIsReport] = useState(false);
  const controls = (
    <>
      <Status connection={connection} snapshot={snapshot} />
      {snapshot && !snapshot.replay && (
        <>
          <ShareDialog pod={session.pod} room={room} share={share} />
          <SoundToggle session={session} snapshot={snapshot} room={room} />
          <InviteDialog session={session} />
        </>
      )}
      {snapshot && (
        <Button variant="outline" onClick={() => setIsReport(!isReport)}>
          {isReport ? "Back" : "Report"}
        </Button>
      )}
      <SignedInAs session={session} />
      <Button asChild variant="ghost">
        <a href="./">← Pods</a>
      </Button>
    </>
  );
  return (
    <>
      <SharingSign room={room} share={share} />
      <Frame
        title="Team memory"
        subtitle={`What Podmate learned in ${session.pod}`}
        controls={controls}
        sharing={share.phase !== "off"}
      >
        {snapshot && isReport ? (
          <Report snapshot={snapshot} session={session} />
        ) : snapshot?.replay ? (
          <Replayed live={snapshot} session={session} />
        ) : snapshot ? (
          <Observatory snapshot={snapshot} session={session} />
        ) : connection === "offline" ? (
          <Notice title="Cannot reach the server">Still trying. Check that Podmate is running there.</Notice>
        ) : (
          <Notice title="Loading…" />
        )}
      </Frame>
    </>
  );
}

function Status({ connection, snapshot }: { connection: Connection; snapshot: Snapshot | null }) {
  const behind = snapshot?.uncompared.behind;
  return (
    <p
      role="status"
      aria-label="Connection"
      className="flex flex-wrap items-center gap-2 text-xs text-muted-foreground"
    >
      {snapshot?.replay && <Badge tone="violet">Replay of a recording</Badge>}
      {connection === "offline" && <Badge tone="amber">Offline, reconnecting</Badge>}
      {connection === "live" && behind && <Badge tone="amber">Delayed</Badge>}
      {connection === "live" && !behind && !snapshot?.replay && (
        <Badge tone="green">
          <span className="size-1.5 rounded-full bg-emerald-600" /> Live
        </Badge>
      )}
      {snapshot && !snapshot.replay && <span aria-live="off">updated {clock(snapshot.graph.generatedAt)}</span>}
    </p>
  );
}

function Replayed({ live, session }: { live: Snapshot; session: Session }) {
  const replay = useReplay(session, live);
  return (
    <>
      <ReplayControls replay={replay} />
      <Panels snapshot={replay.shown} session={session} />
    </>
  );
}

function Observatory({ snapshot: live, session }: { snapshot: Snapshot; session: Session }) {
  const { snapshot, lists } = useLongLists(session, live);
  return (
    <LongLists value={lists}>
      <Panels snapshot={snapshot} session={session} />
    </LongLists>
  );
}

function Panels({ snapshot, session }: { snapshot: Snapshot; session: Session }) {
  const [selected, setSelected] = useState<string | null>(null);
  const [mode, setMode] = useState<Mode>("risk");
  const wide = useWide();
  const { graph, workspaces, screens, tasks, member, replay } = snapshot;
  const pause = snapshot.unseen.find((one) => one.member === member && one.why === "paused");
  const share = (empty: boolean) =>
    pause ? <Paused until={pause.until} /> : <HowToJoin key="join" session={session} empty={empty} />;
  if ([workspaces, screens, tasks, graph.activity].every((list) => list.length === 0)) {
    return replay ? <Notice title="No one has shared work at this point of the recording" /> : share(true);
  }
  const picking = { graph, selected, onSelect: setSelected };
  const join = !replay && !workspaces.some((one) => one.member === member) && share(false);
  // The key keeps an open list and a half-made choice when the arrangement changes.
  const cards = <Cards key="cards" snapshot={snapshot} session={session} />;
  const updates = <Updates key="updates" snapshot={snapshot} />;
  const alike = <LookAlike key="alike" pairs={snapshot.alike} />;
  const pulls = <SyncPulls key="pulls" pulls={snapshot.pulls} session={session} />;
  const picture = <GraphPanel {...picking} mode={mode} onMode={setMode} />;
  const story = <StoryStrip snapshot={snapshot} />;
  const activity = <ActivityStream rows={graph.activity} unsent={snapshot.left_out.activity} onSelect={setSelected} />;
  const lessons = <Lessons snapshot={snapshot} session={session} />;
  // Two arrangements and not one reordered by CSS, so that Tab goes in the order that things are seen.
  if (!wide) {
    return (
      <div className="grid grid-cols-1 gap-3">
        {join}
        {cards}
        {updates}
        {alike}
        {pulls}
        {story}
        {activity}
        {lessons}
        {picture}
        <SelectedNode {...picking} />
        <LoopRail steps={graph.loop} />
        <MetricsRail metrics={graph.metrics} />
        <WorkingNow snapshot={snapshot} />
      </div>
    );
  }
  return (
    <div className="grid grid-cols-1 gap-3">
      {join}
      {story}
      {cards}
      {updates}
      {alike}
      {pulls}
      <div className="grid grid-cols-[17rem_minmax(0,1fr)_16.5rem] gap-3">
        <div className="flex min-w-0 flex-col gap-3">
          <MetricsRail metrics={graph.metrics} />
          <WorkingNow snapshot={snapshot} />
        </div>
        {picture}
        <div className="relative flex flex-col">
          <LoopRail steps={graph.loop} />
          <SelectedNode {...picking} />
        </div>
      </div>
      <div className="grid grid-cols-[minmax(0,2fr)_minmax(0,1fr)] gap-3">
        {activity}
        {lessons}
      </div>
    </div>
  );
}
