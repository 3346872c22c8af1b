import { Close, Content, Description, Overlay, Portal, Root, Title, Trigger } from "@radix-ui/react-dialog";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";

interface Props {
  trigger: ReactNode;
  title: string;
  description: string;
  children: ReactNode;
  open?: boolean;
  onOpenChange?: (open: boolean) => void;
}

export function Dialog({ trigger, title, description, children, ...state }: Props) {
  return (
    <Root {...state}>
      <Trigger asChild>{trigger}</Trigger>
      <Portal>
        <Overlay className="fixed inset-0 z-20 bg-slate-900/40" />
        <Content className="fixed top-[12%] left-1/2 z-20 max-h-[80%] overflow-y-auto w-[min(34rem,92vw)] -translate-x-1/2 rounded-xl bg-card p-5 shadow-xl">
          {/* Keeps the title's first line clear of Close. */}
          <span className="float-right h-[1.75rem] w-[4rem]" />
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
