import { Button } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { dismissUntold, useUntold } from "@/lib/sessions";

/** Sign-outs that the server has not heard of. */
export function Untold() {
  return useUntold().map(({ pod, member, browser }) => (
    <Card key={`${pod}/${member}/${browser}`} role="alert" className="mx-auto mb-3 max-w-xl">
      This browser has forgotten its sign-in to {pod} as {member}, but the server did not answer.{" "}
      {browser ? (
        "It is told as soon as this page reaches it."
      ) : (
        <>
          Its operator can end that sign-in with <code>podmate revoke --device</code>.{" "}
          <Button variant="outline" onClick={dismissUntold}>
            Got it
          </Button>
        </>
      )}
    </Card>
  ));
}
