import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import {
  createContext,
  Fragment,
  type ReactNode,
  useCallback,
  useContext,
  useEffect,
  useId,
  useRef,
  useState,
} from "react";
import { useChange } from "../api/queries";
import { Button } from "./Button";
import { Form, type Values } from "./Form";
import { Loaded, Trouble } from "./Notice";

const ShowContext = createContext<(dialog: ReactNode) => void>(() => {});

/** Returns what shows a dialog in place of the present one, or with `null` closes it. */
export const useDialog = () => useContext(ShowContext);

export function DialogHost({ children }: { children: ReactNode }) {
  const [shown, setShown] = useState<{ dialog: ReactNode; turn: number }>({
    dialog: null,
    turn: 0,
  });
  const show = useCallback(
    (dialog: ReactNode) => setShown(({ turn }) => ({ dialog, turn: turn + 1 })),
    [],
  );
  return (
    <ShowContext value={show}>
      {children}
      <Fragment key={shown.turn}>{shown.dialog}</Fragment>
    </ShowContext>
  );
}

interface ModalProps {
  label: string;
  className?: string;
  /** Whether a click beside it closes it. Not where that would lose what was typed. */
  light?: boolean;
  /** Focuses no field, so that a phone shows no keyboard. */
  quiet?: boolean;
  children: ReactNode;
}

export function Modal({ label, className, light, quiet, children }: ModalProps) {
  const show = useDialog();
  const ref = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement;
    ref.current?.showModal();
    if (!quiet)
      ref.current
        ?.querySelector<HTMLElement>(":is(input, select, textarea):not([readonly])")
        ?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, [quiet]);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape closes a dialog by itself.
    <dialog
      ref={ref}
      className={className}
      aria-label={label}
      onClose={() => show(null)}
      onClick={({ target }) => light && target === ref.current && show(null)}
    >
      {children}
    </dialog>
  );
}

export function Dialog({
  title,
  children,
  ...rest
}: { title: string } & Omit<ModalProps, "label">) {
  const show = useDialog();
  return (
    <Modal label={title} {...rest}>
      <div className="dialog-body">
        <div className="spread">
          <h2>{title}</h2>
          <Button icon={X} label="Close" tone="quiet" small onClick={() => show(null)} />
        </div>
        {children}
      </div>
    </Modal>
  );
}

interface AskProps {
  title: string;
  action: string;
  danger?: boolean;
  disabled?: boolean;
  wide?: boolean;
  /** May return a Next. */
  run(values: Values): Promise<unknown>;
  children?: ReactNode;
}

/** A form in a dialog, which stays open with all that was typed if the call fails. */
export function Ask({ title, action, danger, disabled, wide, run, children }: AskProps) {
  const show = useDialog();
  const change = useChange(run);
  const submit = (values: Values) => {
    if (disabled || change.isPending) return;
    // This is not called once the dialog has been closed.
    change.mutate(values, {
      onSuccess: (outcome) => show(outcome instanceof Next ? outcome.dialog : null),
    });
  };
  return (
    <Dialog title={title} className={wide ? "wide" : undefined}>
      <Form onValues={submit}>
        {children}
        <Trouble error={change.error} />
        <div className="row end">
          <Button onClick={() => show(null)}>{danger ? "Keep" : "Cancel"}</Button>
          <Button
            type="submit"
            tone={danger ? "danger" : "primary"}
            busy={change.isPending}
            disabled={disabled}
          >
            {action}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

/** What an Ask's call returns to show another dialog. */
export class Next {
  constructor(readonly dialog: ReactNode) {}
}

interface ConfirmProps<T> extends Omit<AskProps, "run" | "danger" | "children"> {
  /** Called first as a dry run, whose answer the person reads. */
  run(dryRun: boolean, values?: Values): Promise<{ data?: T }>;
  done?(outcome: T): unknown;
  children?: ReactNode | ((dry: T) => ReactNode);
}

/** Asks before something is destroyed, and says what, in the server's words. */
export function Confirm<T extends { wouldLose?: string }>({
  run,
  done,
  children,
  disabled,
  ...rest
}: ConfirmProps<T>) {
  const dry = useQuery({
    queryKey: ["dry run", useId()],
    queryFn: async () => (await run(true)).data as T,
    staleTime: "static",
    gcTime: 0,
  });
  const really = async (values: Values) => {
    const outcome = (await run(false, values)).data as T;
    await done?.(outcome);
  };
  return (
    <Ask {...rest} danger disabled={disabled || dry.isPending} run={really}>
      <Loaded query={dry}>
        {(outcome) => (
          <>
            <div className="loss">
              <h3>What will be lost</h3>
              <p>{outcome.wouldLose ?? "Nothing."}</p>
            </div>
            {typeof children === "function" ? children(outcome) : children}
          </>
        )}
      </Loaded>
    </Ask>
  );
}
