terraform {
  required_providers {
    google = {
      source  = "hashicorp/google"
      version = ">= 6.0"
    }
  }
}

variable "projects" {
  description = "The ids of the projects whose resources Crossplane manages. Each gets a canary."
  type        = set(string)

  validation {
    condition     = alltrue([for id in var.projects : !can(regex("^[0-9]+$", id))])
    error_message = "Name each project by its id, not by its number."
  }
}

variable "parent" {
  description = "The organizations/NUMBER or folders/NUMBER that holds the projects. With null, each project gets a sink of its own."
  type        = string

  validation {
    condition     = var.parent == null || can(regex("^(organizations|folders)/[0-9]+$", var.parent))
    error_message = "Expected organizations/NUMBER, folders/NUMBER or null."
  }
}

variable "scheduler_region" {
  description = "Where Cloud Scheduler runs the canaries."
  type        = string
  default     = "us-central1"
}

locals {
  pusher      = regex("^(?P<id>[^@]+)@(?P<project>[^.]+)\\.iam\\.gserviceaccount\\.com$", lower(var.service_account))
  host        = local.pusher.project
  parent_type = var.parent == null ? "projects" : dirname(var.parent)
  canary      = "kubenudge-canary-${substr(sha256(lower(var.service_account)), 0, 8)}"
  destination = "pubsub.googleapis.com/${google_pubsub_topic.entries.id}"
}

resource "google_project_service" "host" {
  for_each           = toset(["cloudscheduler", "iam", "pubsub"])
  project            = local.host
  service            = "${each.key}.googleapis.com"
  disable_on_destroy = false
}

data "google_project" "host" {
  project_id = local.host
}

# ---- From the audit logs to the topic ----

resource "google_pubsub_topic" "entries" {
  project    = local.host
  name       = local.name
  depends_on = [google_project_service.host]
}

resource "google_logging_organization_sink" "entries" {
  count            = local.parent_type == "organizations" ? 1 : 0
  org_id           = basename(var.parent)
  name             = local.name
  include_children = true
  filter           = local.filter
  destination      = local.destination
}

resource "google_logging_folder_sink" "entries" {
  count            = local.parent_type == "folders" ? 1 : 0
  folder           = basename(var.parent)
  name             = local.name
  include_children = true
  filter           = local.filter
  destination      = local.destination
}

resource "google_logging_project_sink" "entries" {
  for_each               = local.parent_type == "projects" ? var.projects : toset([])
  project                = each.key
  name                   = local.name
  unique_writer_identity = true
  filter                 = local.filter
  destination            = local.destination
}

# Whoever may publish here can cause nudges, so this binding takes the role from all others on the topic.
resource "google_pubsub_topic_iam_binding" "sinks" {
  project = local.host
  topic   = google_pubsub_topic.entries.name
  role    = "roles/pubsub.publisher"
  members = concat(
    google_logging_organization_sink.entries[*].writer_identity,
    google_logging_folder_sink.entries[*].writer_identity,
    [for sink in google_logging_project_sink.entries : sink.writer_identity],
  )
}

# ---- From the topic to the hub ----

# It needs no role. The hub only checks that a push comes with its token.
resource "google_service_account" "push" {
  project      = local.host
  account_id   = local.pusher.id
  display_name = "Pushes audit logs to ${local.name}"
  depends_on   = [google_project_service.host]
}

resource "google_service_account_iam_member" "pubsub_signs" {
  service_account_id = google_service_account.push.name
  role               = "roles/iam.serviceAccountTokenCreator"
  member             = "serviceAccount:service-${data.google_project.host.number}@gcp-sa-pubsub.iam.gserviceaccount.com"
  depends_on         = [google_pubsub_topic.entries]
}

resource "google_pubsub_subscription" "hub" {
  project                    = local.host
  name                       = local.name
  topic                      = google_pubsub_topic.entries.id
  ack_deadline_seconds       = local.push_seconds
  message_retention_duration = "604800s"

  push_config {
    push_endpoint = var.endpoint

    oidc_token {
      service_account_email = google_service_account.push.email
      audience              = local.audience
    }
  }

  # By default a subscription is deleted after 31 days without a successful push.
  expiration_policy {
    ttl = ""
  }

  retry_policy {
    minimum_backoff = "10s"
    maximum_backoff = "120s"
  }

  depends_on = [google_service_account_iam_member.pubsub_signs]
}

# ---- A canary in each project ----

resource "google_project_service" "canary" {
  for_each           = setsubtract(var.projects, [local.host])
  project            = each.key
  service            = "pubsub.googleapis.com"
  disable_on_destroy = false
}

# Nothing is published here. The hub reads its name from the audit log.
resource "google_pubsub_topic" "canary" {
  for_each   = var.projects
  project    = each.key
  name       = "${local.canary}-${local.filter_digest}"
  labels     = { kubenudge-canary = "true" }
  depends_on = [google_project_service.canary, google_pubsub_topic_iam_binding.sinks]
}

resource "google_service_account" "canary" {
  project      = local.host
  account_id   = local.canary
  display_name = "Runs the canaries of ${local.name}"
  depends_on   = [google_project_service.host]
}

resource "google_pubsub_topic_iam_member" "canary" {
  for_each = google_pubsub_topic.canary
  project  = each.key
  topic    = each.value.name
  role     = "roles/pubsub.editor"
  member   = google_service_account.canary.member
}

# It sets the labels that the topic already has, so that Terraform sees no drift.
resource "google_cloud_scheduler_job" "canary" {
  for_each    = google_pubsub_topic.canary
  project     = local.host
  region      = var.scheduler_region
  name        = "${local.name}-canary-${replace(each.key, "/[.:]/", "_")}"
  description = "Shows kubenudge that the audit logs of ${each.key} reach it"
  schedule    = local.canary_schedule

  http_target {
    http_method = "PATCH"
    uri         = "https://pubsub.googleapis.com/v1/${each.value.id}"
    headers     = { "Content-Type" = "application/json" }
    body        = base64encode(jsonencode({ topic = { labels = each.value.effective_labels }, updateMask = "labels" }))

    oauth_token {
      service_account_email = google_service_account.canary.email
    }
  }

  # One missed canary counts as a gap, which costs a sweep of the project.
  retry_config {
    retry_count = 3
  }

  depends_on = [google_pubsub_topic_iam_member.canary]
}
