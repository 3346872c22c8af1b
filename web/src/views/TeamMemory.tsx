import { useState } from "react";
import { ActivityStream } from "@/components/ActivityStream";
import { Cards } from "@/components/Cards";
import { Frame, Notice } from "@/components/Frame";
import { GraphPanel } from "@/components/GraphPanel";
import { HowToJoin } from "@/components/HowToJoin";
import { InviteDialog } from "@/components/InviteDialog";
import { Lessons } from "@/components/Lessons";
import { LoopRail } from "@/components/LoopRail";
import { MetricsRail } from "@/components/MetricsRail";
import { SelectedNode } from "@/components/SelectedNode";
import { StoryStrip } from "@/components/StoryStrip";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { WorkingNow } from "@/components/WorkingNow";
import type { Snapshot } from "@/lib/contract";
import type { Session } from "@/lib/gateway";
import { clock } from "@/lib/time";
import { type Connection, useLive } from "@/lib/useLive";
import { SignedOut } from "@/views/SignedOut";

export function TeamMemory({ session }: { session: Session }) {
  const { snapshot, connection } = useLive(session);
  if (connection === "signed-out") return <SignedOut reason={`Your sign-in to ${session.pod} was revoked.`} />;
  const controls = (
    <>
      <Status connection={connection} snapshot={snapshot} />
      {snapshot && !snapshot.replay && <InviteDialog session={session} />}
      <Button asChild variant="ghost">
        <a href="./">← Pods</a>
      </Button>
    </>
  );
  return (
    <Frame title="Team memory" subtitle={`What Podmate learned in ${session.pod}`} controls={controls}>
      {snapshot ? (
        <Observatory snapshot={snapshot} session={session} />
      ) : connection === "offline" ? (
        <Notice title="Cannot reach the server">Still trying. Check that Podmate is running there.</Notice>
      ) : (
        <Notice title="Loading…" />
      )}
    </Frame>
  );
}

function Status({ connection, snapshot }: { connection: Connection; snapshot: Snapshot | null }) {
  return (
    <p role="status" aria-label="Connection" className="flex items-center gap-2 text-xs text-muted-foreground">
      {snapshot?.replay && <Badge tone="violet">Replay of a recording</Badge>}
      {connection === "offline" && <Badge tone="amber">Offline, reconnecting</Badge>}
      {connection === "live" && !snapshot?.replay && (
        <Badge tone="green">
          <span className="size-1.5 rounded-full bg-emerald-600" /> Live
        </Badge>
      )}
      {snapshot && <span aria-live="off">updated {clock(snapshot.graph.generatedAt)}</span>}
    </p>
  );
}

function Observatory({ snapshot, session }: { snapshot: Snapshot; session: Session }) {
  const [selected, setSelected] = useState<string | null>(null);
  const { graph, workspaces, member, replay } = snapshot;
  if (workspaces.length === 0 && graph.activity.length === 0) {
    return replay ? <Notice title="The replay is about to start" /> : <HowToJoin session={session} empty />;
  }
  // The source is in the phone's order, activity first. From `lg` up, `order` makes three columns of it.
  return (
    <>
      {!replay && !workspaces.some((one) => one.member === member) && <HowToJoin session={session} empty={false} />}
      <div className="grid grid-cols-1 gap-3 lg:grid-cols-[17rem_minmax(0,1fr)_16.5rem]">
        <Cards snapshot={snapshot} session={session} className="lg:order-2 lg:col-span-3" />
        <StoryStrip story={graph.story} className="lg:order-1 lg:col-span-3" />
        <div className="grid min-w-0 grid-cols-1 gap-3 max-lg:contents lg:order-6 lg:col-span-3 lg:grid-cols-[minmax(0,1fr)_minmax(0,0.55fr)_minmax(0,0.5fr)]">
          <ActivityStream rows={graph.activity} onSelect={setSelected} />
          <SelectedNode graph={graph} selected={selected} onSelect={setSelected} className="max-lg:order-3" />
          <Lessons snapshot={snapshot} session={session} />
        </div>
        <div className="flex min-w-0 flex-col gap-3 max-lg:order-1 lg:order-3">
          <MetricsRail metrics={graph.metrics} />
          <WorkingNow snapshot={snapshot} className="flex-1" />
        </div>
        <GraphPanel graph={graph} selected={selected} onSelect={setSelected} className="max-lg:order-2 lg:order-4" />
        <LoopRail steps={graph.loop} className="max-lg:order-4 lg:order-5" />
      </div>
    </>
  );
}
