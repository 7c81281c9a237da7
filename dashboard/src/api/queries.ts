import {
  QueryClient,
  type QueryKey,
  useInfiniteQuery,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { result } from "./client";

/** How often what is in view is fetched again. Nothing is while the tab is hidden. */
const REFRESH_MS = 2000;
const PATIENCE_MS = 10_000;
/** More would make each refresh slow, so a longer list moves along instead. */
const MAX_PAGES = 5;

type Call<T> = Promise<{ data?: T }>;

export function newQueryClient(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      queries: { retry: false, networkMode: "always", gcTime: 60_000 },
      mutations: { networkMode: "always" },
    },
  });
}

interface Pace<T> {
  /** Milliseconds between refreshes; false for none. */
  every?: number | false | ((latest: T | undefined) => number | false);
  enabled?: boolean;
  /** Shows the last key's answer until this one's has come. */
  keep?: boolean;
}

/** Fetches, and keeps it fresh. A call that passes on `signal` fails if the server stalls. */
export function useLive<T>(
  key: QueryKey,
  call: (signal: AbortSignal) => Call<T>,
  pace: Pace<T> = {},
) {
  const { every = REFRESH_MS, enabled, keep } = pace;
  return useQuery<T>({
    queryKey: key,
    queryFn: () => result(call(AbortSignal.timeout(PATIENCE_MS))),
    refetchInterval: ({ state }) => (typeof every === "function" ? every(state.data) : every),
    refetchOnWindowFocus: every !== false,
    placeholderData: keep ? (earlier) => earlier : undefined,
    enabled,
  });
}

/** A list that comes in pages, all of which are kept fresh. */
export function usePages<T extends { cursor?: string }>(
  key: QueryKey,
  call: (cursor: string | undefined, signal: AbortSignal) => Call<T>,
  every: number | false = REFRESH_MS,
) {
  const queries = useQueryClient();
  const query = useInfiniteQuery({
    queryKey: key,
    queryFn: ({ pageParam }) =>
      result(call(pageParam || undefined, AbortSignal.timeout(PATIENCE_MS))),
    initialPageParam: "",
    getNextPageParam: (page: T) => page.cursor,
    maxPages: MAX_PAGES,
    refetchInterval: every,
    placeholderData: (earlier) => earlier,
    gcTime: 0,
  });
  return {
    query,
    /** Whether the newest pages have made way for older ones. */
    movedOn: Boolean(query.data?.pageParams[0]),
    backToNewest: () => queries.resetQueries({ queryKey: key }),
  };
}

/** Changes something, and then fetches again all that is in view. */
export function useChange<Input = void, Output = unknown>(
  change: (input: Input) => Promise<Output>,
  onDone?: (output: Output) => void,
) {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: change,
    onSuccess: (output) => onDone?.(output),
    onSettled: () => void queries.invalidateQueries(),
  });
}
