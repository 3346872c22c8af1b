import { Badge, type Tone } from "@/components/ui/badge";
import { Panel } from "@/components/ui/card";
import { Shortened } from "@/components/ui/more";
import type { OpenCard, Plan, Snapshot, Update } from "@/lib/contract";
import { clock } from "@/lib/time";

const MOST = 3;
const TONES: Record<Update["update"], Tone> = {
  answered: "blue",
  landed: "amber",
  cleared: "green",
  asked: "violet",
  shared: "violet",
};

/** What the other sides have done, newest first, and the plans on my cards that are out of sight once answered. */
export function Updates({ snapshot }: { snapshot: Snapshot }) {
  const { cards, member, updates, replay } = snapshot;
  const answered = cards.filter(({ answers }) => answers.some((given) => replay || given.member === member));
  const planned = answered.filter(({ intervention }) => intervention.plan?.by);
  const agrees = ({ update, id, plan }: Update) =>
    update !== "answered" || !plan || cards.every((card) => !isOn(id, card) || isSame(card.intervention.plan, plan));
  const news = updates.filter((one) => agrees(one) && (one.update !== "answered" || one.by !== member)).toReversed();
  const items = [
    ...news.map((one) => <News {...one} key={one.key} command={replay ? null : one.command} />),
    ...planned.map(({ intervention: { id, path, plan } }) => plan && <Agreed key={id} path={path} plan={plan} />),
  ];
  return (
    <div aria-live="polite" className="grid grid-cols-1 empty:absolute">
      {items.length > 0 && (
        <Panel title="Plans and updates" className="py-3">
          <Shortened items={items} most={MOST} className="space-y-1.5" />
        </Panel>
      )}
    </div>
  );
}

const isOn = (id: string, { intervention }: OpenCard) =>
  [intervention.id, ...Object.values(intervention.part_of)].includes(id);

const isSame = (now: Plan | null, then: Plan) => now?.workspace === then.workspace && now.keep === then.keep;

function News({ update, message, command, at }: Update) {
  return (
    <li className="fade">
      <Badge tone={TONES[update]} className="mr-1.5">
        {update}
      </Badge>
      {message}{" "}
      {command && (
        <>
          Next: <code className="rounded bg-muted px-1 text-xs select-all">{command}</code>{" "}
        </>
      )}
      <time dateTime={at} className="text-xs text-muted-foreground">
        {clock(at)}
      </time>
    </li>
  );
}

function Agreed({ path, plan: { first, then, by, note, keep } }: { path: string; plan: Plan }) {
  return (
    <li className="fade">
      <Badge className="mr-1.5">plan</Badge>
      In {path},{" "}
      {keep
        ? `the change from ${first} is kept, and that from ${then} is dropped.`
        : `${first} goes first, then ${then} rebases.`}{" "}
      <span className="text-muted-foreground">
        From {by}
        {note ? `: “${note}”` : "."}
      </span>
    </li>
  );
}
