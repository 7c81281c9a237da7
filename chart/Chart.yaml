apiVersion: v2
name: cubby
description: Self-hosted sandbox computers for AI agents.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
