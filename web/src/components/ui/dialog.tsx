import { Close, Content, Description, Overlay, Portal, Root, Title, Trigger } from "@radix-ui/react-dialog";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";

interface Props {
  trigger: ReactNode;
  title: string;
  description: string;
  children: ReactNode;
}

export function Dialog({ trigger, title, description, children }: Props) {
  return (
    <Root>
      <Trigger asChild>{trigger}</Trigger>
      <Portal>
        <Overlay className="fixed inset-0 bg-slate-900/40" />
        <Content className="fixed top-1/4 left-1/2 w-[min(34rem,92vw)] -translate-x-1/2 rounded-xl bg-card p-5 shadow-xl">
          <Title className="text-lg font-semibold">{title}</Title>
          <Description className="mt-1 mb-4 text-muted-foreground">{description}</Description>
          {children}
          <Close asChild>
            <Button variant="ghost" className="absolute top-4 right-3">
              Close
            </Button>
          </Close>
        </Content>
      </Portal>
    </Root>
  );
}
