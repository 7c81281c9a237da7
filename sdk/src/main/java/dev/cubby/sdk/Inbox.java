package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import java.util.List;

/** What agents want of people, newest first. */
public record Inbox(
    @Doc("Those that wait.") List<Takeover> takeovers,
    @Doc("Those that are pending, then the last 50 others.") List<Review> reviews,
    @Doc("For an owner: the last 100, of every project.") List<Feedback> feedback) {}
