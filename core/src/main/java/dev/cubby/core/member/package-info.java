/** The people who sign in to the dashboard: their passwords, sessions, invitations and projects. */
@NullMarked
package dev.cubby.core.member;

import org.jspecify.annotations.NullMarked;
