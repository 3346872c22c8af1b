import { Button } from "@/components/ui/button";
import { Problem, Select, TextField } from "@/components/ui/field";
import type { OpenCard } from "@/lib/contract";
import { request, type Session } from "@/lib/gateway";
import { useAction } from "@/lib/useAction";
import { useArrived } from "@/lib/useArrived";

const ACTIONS = {
  ping_teammate: "Talk it through",
  open_sync_pr: "Open a sync PR",
  hand_over: "Leave it to the owner",
};

/** What the member has picked, and not yet sent. */
export interface Choice {
  owner?: string;
  action?: string;
  first?: string;
  note?: string;
  /** `distinct`, or the place of the side to keep. */
  same?: string;
}

interface Props {
  card: OpenCard;
  place: number;
  members: string[];
  session: Session;
  choice: Choice;
  onChoice: (choice: Choice) => void;
  onAnswered: () => void;
  /** Given when there is an earlier answer to keep. */
  onCancel?: () => void;
}

export function AnswerForm({ card, place, members, session, choice, onChoice, onAnswered, onCancel }: Props) {
  const { id, kind, plan, alike } = card.intervention;
  const { busy, error, run } = useAction();
  const arrived = useArrived(place);
  const asks = kind === "file" && card.intervention.action !== "rebase_on_main";
  // These are both shown and sent. An empty one leaves each file of the card its own.
  const owner = members.find((member) => member === choice.owner) ?? card.owner ?? "";
  const action = choice.action ?? card.action ?? "";
  const lesson = asks ? { owner: owner || null, action: action || null } : {};
  const hasMoreFiles =
    card.part_count > card.parts.length || card.parts.some(({ path }) => path !== card.intervention.path);
  const sides = plan ? [plan.first, plan.then].toSorted() : [];
  const handedTo = action === "hand_over" ? owner : undefined;
  const first = [choice.first, handedTo, plan?.first].find((name) => name && sides.includes(name));
  const mayKeep = card.intervention.action !== "rebase_on_main" ? card.names : [];
  const isJudged = Boolean(alike && kind !== "task" && (alike.commit || mayKeep.length === 2));
  const standing = plan?.keep ? String(mayKeep.indexOf(plan.first)) : "";
  const same = isJudged ? (choice.same ?? standing) : "";
  const kept = same ? mayKeep[Number(same)] : undefined;
  const verdict = same === "distinct" ? { verdict: same } : {};
  const order = {
    ...(plan ? { first, note: choice.note?.trim() ?? "" } : {}),
    ...(kept ? { first: kept, keep: true } : verdict),
  };
  const send = (body: object) => request(session, "POST", `interventions/${id}/outcome`, body).then(onAnswered);
  const answering = (body: object) => ({
    "aria-disabled": busy || !arrived,
    onClick: () => arrived && run(() => send({ ...body, whole: card.part_count > 0 })),
  });
  return (
    <div className="min-w-0">
      {isJudged && (
        <div className="mb-2 flex">
          <Select
            label="The same change?"
            value={same}
            onChange={(event) => onChoice({ ...choice, same: event.target.value })}
          >
            <option value="">Not sure yet</option>
            {mayKeep.map((name, at) => (
              <option key={name} value={at}>
                Yes, keep that from {name}
              </option>
            ))}
            <option value="distinct">No, they differ</option>
          </Select>
        </div>
      )}
      {plan && (
        <div className="mb-2 flex flex-wrap items-end gap-2">
          {!kept && (
            <Select
              label="Goes first"
              value={first}
              onChange={(event) => onChoice({ ...choice, first: event.target.value })}
            >
              {sides.map((name) => (
                <option key={name} value={name}>
                  {name}
                </option>
              ))}
            </Select>
          )}
          <TextField
            label="Note for the other side"
            maxLength={500}
            value={choice.note ?? ""}
            onChange={(event) => onChoice({ ...choice, note: event.target.value })}
          />
        </div>
      )}
      <div className="flex flex-wrap items-end gap-2">
        {asks && (
          <>
            <Select
              label="Owner"
              value={owner}
              onChange={(event) => onChoice({ ...choice, owner: event.target.value || undefined })}
            >
              {card.owner === null && <option value="">Each file's own</option>}
              {members.map((member) => (
                <option key={member} value={member}>
                  {member}
                </option>
              ))}
            </Select>
            <Select
              label="What works"
              value={action}
              onChange={(event) => onChoice({ ...choice, action: event.target.value || undefined })}
            >
              {card.action === null && <option value="">Each file's own</option>}
              {Object.entries(ACTIONS).map(([value, text]) => (
                <option key={value} value={value}>
                  {text}
                </option>
              ))}
            </Select>
          </>
        )}
        <div data-buttons className="flex flex-wrap gap-2 narrow:basis-full">
          <Button {...answering({ answer: "accepted", ...lesson, ...order })}>Accept</Button>
          <Button variant="outline" {...answering({ answer: "dismissed", ...verdict })}>
            Dismiss
          </Button>
          {onCancel && (
            <Button variant="ghost" aria-disabled={!arrived} onClick={() => arrived && onCancel()}>
              Keep my answer
            </Button>
          )}
        </div>
      </div>
      {/* It takes the width that there is, so that it does not move the buttons. */}
      <div className="w-0 min-w-full">
        {asks && (
          <p className="mt-1 text-xs text-muted-foreground">
            Accepting also teaches{" "}
            {owner ? `that ${owner} owns ${hasMoreFiles ? "these files" : "this file"}` : "who owns each file"}.
          </p>
        )}
        <Problem>{error}</Problem>
      </div>
    </div>
  );
}
